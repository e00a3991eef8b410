import type { Trend } from '../heap-summary';

/** A leak gains about half of its level from the middle to the end; a full cache gains nothing. */
const LEAST_GAIN = 0.2;
/** Up to this many blocks are a table's own parts, which grow by doubling, and not a crowd. */
const FEW_BLOCKS = 4;

export interface SiteCourse {
  readonly time: readonly number[];
  readonly live: readonly number[];
  readonly survivedBlocks: number;
  /** Survivors' bytes by equal periods of birth, up to `horizon`. */
  readonly survivedByPeriod: readonly number[];
  readonly horizon: number;
}

/** The level that a site never fell below after a moment: its live bytes without the garbage. */
function floorFrom({ time, live }: SiteCourse, moment: number): number {
  return Math.min(...live.filter((_, point) => time[point] >= moment));
}

export function trendOf(course: SiteCourse): Trend {
  const { time, survivedBlocks, survivedByPeriod, horizon } = course;
  const survived = survivedByPeriod.reduce((sum, bytes) => sum + bytes, 0);
  if (survived === 0) return 'unknown';

  const end = time[time.length - 1];
  const isFew = survivedBlocks <= FEW_BLOCKS;
  // Without a final collection, the last points are too few to have caught a trough.
  const late = horizon === end ? end : Math.min(isFew ? end : horizon, 0.9 * end);
  const lateFloor = floorFrom(course, late);
  const earlyFloor = floorFrom(course, 0.45 * late);
  const hasGained = lateFloor > 0 && lateFloor - earlyFloor >= LEAST_GAIN * lateFloor;
  const isLevelHidden = lateFloor > 2 * survived;

  if (isFew) {
    // One block that came late may be the first of many, or the only one.
    if (earlyFloor === 0 || isLevelHidden) return 'unknown';
    return hasGained ? 'growing' : 'levelled';
  }
  // A leak has survivors from every period, which shows even where garbage hides its level.
  const evenShare = survived / survivedByPeriod.length;
  if (survivedByPeriod.every((bytes) => bytes >= evenShare / 2)) return 'growing';
  // A cache that filled late has gained too, but has stopped taking new blocks.
  const isStillAdding = survivedByPeriod[survivedByPeriod.length - 1] > 0;
  return hasGained && isStillAdding && !isLevelHidden ? 'growing' : 'levelled';
}
