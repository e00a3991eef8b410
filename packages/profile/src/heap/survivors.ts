import type { LeakVerdict } from '../heap-summary';
import type { LiveHeap } from './live-heap';

/** Survivors' births are counted in this many equal periods. */
export const PERIODS = 5;

/** The live blocks that outlived the collector, by site. */
export interface Survivors {
  readonly bytes: Float64Array;
  readonly blocks: Float64Array;
  /** `PERIODS` sums of bytes for each site, by when they were born, from 0 to `horizon`. */
  readonly bytesByPeriod: Float64Array;
  /** No survivor was born after this. */
  readonly horizon: number;
}

export function findSurvivors(
  heap: LiveHeap,
  siteCount: number,
  verdict: LeakVerdict,
  now: number,
): Survivors {
  const bytes = new Float64Array(siteCount);
  const blocks = new Float64Array(siteCount);
  const bytesByPeriod = new Float64Array(siteCount * PERIODS);
  const horizon = now - verdict.minimumAge;
  if (verdict.conclusive) {
    const periodsPerByte = PERIODS / (horizon + 2);
    heap.forEach((site, size, birth) => {
      if (birth > horizon) return;
      bytes[site] += size;
      blocks[site]++;
      bytesByPeriod[
        site * PERIODS + Math.min(PERIODS - 1, Math.floor((birth + 1) * periodsPerByte))
      ] += size;
    });
  }
  return { bytes, blocks, bytesByPeriod, horizon };
}
