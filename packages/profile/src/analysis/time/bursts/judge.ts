// When a function's share in a window is far above its usual one, and beyond noise.
import { evidenceNeeded, shareEvidence } from '../../diff/noise';
import type { WindowTally } from './sample-stream';

/** A function's samples among all of some part of the recording. */
export interface HitCount {
  readonly hits: number;
  readonly samples: number;
}

/** The least that a burst has beyond its usual share. */
export const FEWEST_SAMPLES = 8;
/** Far above is twice the usual share and this much more, */
const LEAST_RISE = 0.05;
/** or this much more in any case. */
const LARGE_RISE = 0.3;
/**
 * Code that always runs in clumps, as the collector does, needs that much more evidence. Without a
 * limit, a stall that comes every minute would count as such a habit.
 */
const MOST_DISPERSION = 5;

export const shareOf = ({ hits, samples }: HitCount): number => hits / samples;

export function countOf({ hits, samples }: WindowTally, culprit: number): HitCount {
  return { hits: hits[culprit], samples };
}

export function less(count: HitCount, part: HitCount): HitCount {
  return { hits: count.hits - part.hits, samples: count.samples - part.samples };
}

export function isFarAbove(inside: HitCount, outside: HitCount): boolean {
  const rise = shareOf(inside) - shareOf(outside);
  const isFar = rise >= LARGE_RISE || (rise >= LEAST_RISE && rise >= shareOf(outside));
  return isFar && rise * inside.samples >= FEWEST_SAMPLES;
}

export function evidenceOf(inside: HitCount, outside: HitCount): number {
  if (!(shareOf(inside) > shareOf(outside))) return 0;
  return shareEvidence(
    { before: outside.hits, after: inside.hits },
    { before: outside.samples, after: inside.samples },
  );
}

/** A window may start at any sample of any function, and each is a chance of a false alarm. */
export function evidenceNeededIn({ hits }: WindowTally): number {
  return evidenceNeeded(hits.reduce((sum, count) => sum + count, 0));
}

export function isBurst(
  inside: HitCount,
  outside: HitCount,
  needed: number,
  dispersion: number,
): boolean {
  const clump = Math.min(MOST_DISPERSION, Math.max(1, dispersion));
  return isFarAbove(inside, outside) && evidenceOf(inside, outside) > needed * clump;
}
