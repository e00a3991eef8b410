import type { Trend } from '@ljprof/profile';

/** Up to this many blocks are a table's own parts, which grow by doubling, and not a crowd. */
const FEW_BLOCKS = 4;
/** Something that doubles as it grows at a steady rate has last done so in the second half. */
const MIDDLE = 0.45;
const EARLY = 0.25;
/** The margin by which a survivor must be older than any block of its site that died. */
const OLDER = 1.2;

/** Times are in bytes allocated. */
export interface SiteCourse {
  readonly time: readonly number[];
  readonly live: readonly number[];
  readonly survivedBlocks: number;
  /** Survivors' bytes by when they were born, in equal periods. */
  readonly survivedByPeriod: readonly number[];
  readonly oldestSurvivorAge: number;
  /** Of the blocks that were freed. */
  readonly longestLifetime: number;
  readonly largestSize: number;
  /** When the site first allocated a block of its largest size. */
  readonly largestSizeTime: number;
}

/** An array or a string grows by being replaced with a larger one. */
function trendOfFew(
  { time, live, largestSize, largestSizeTime }: SiteCourse,
  survived: number,
): Trend {
  const end = time[time.length - 1];
  // One block that came late may be the first of many, or the only one.
  if (live.some((bytes, point) => bytes === 0 && time[point] >= EARLY * end)) return 'unknown';
  return largestSizeTime >= MIDDLE * end && survived >= largestSize / 2 ? 'growing' : 'levelled';
}

/**
 * A site's live bytes cannot tell, since they include its garbage. But a leak keeps adding blocks
 * that outlive all of the site's others, while a full cache adds none, or loses its oldest.
 */
function trendOfMany(
  { survivedByPeriod, oldestSurvivorAge, longestLifetime }: SiteCourse,
  survived: number,
): Trend {
  const evenShare = survived / survivedByPeriod.length;
  if (survivedByPeriod.every((bytes) => bytes >= evenShare / 2)) return 'growing';
  const [before, last] = survivedByPeriod.slice(-2);
  if (last < evenShare / 4 || oldestSurvivorAge <= OLDER * longestLifetime) return 'levelled';
  // Survivors of the last period alone may be a leak that began late, or one batch of work.
  return before > 0 ? 'growing' : 'unknown';
}

export function trendOf(course: SiteCourse): Trend {
  const survived = course.survivedByPeriod.reduce((sum, bytes) => sum + bytes, 0);
  if (survived === 0) return 'unknown';
  return (course.survivedBlocks <= FEW_BLOCKS ? trendOfFew : trendOfMany)(course, survived);
}
