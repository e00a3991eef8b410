import type { Frame, HeapSummary, LeakVerdict, SizeClass } from '@ljprof/profile';
import {
  type HeapKernel,
  HeapTotal,
  heapTotalsOf,
  type SiteTotals,
  siteTotalsOf,
  Total,
} from './kernel';
import { siteHistories } from './site-histories';
import type { Timeline } from './timeline';

/** Sweeps that looked at less of the recording than this say little about it. */
const LEAST_SHARE_JUDGED = 0.1;
const SIZE_CLASSES = 65;

/** A site whose live bytes have not changed since the peak has not saved them. */
export function peakBytesOf(totalOf: SiteTotals, site: number, peakLiveBytes: number): number {
  return totalOf(
    site,
    totalOf(site, Total.PeakSeen) === peakLiveBytes ? Total.PeakBytes : Total.LiveBytes,
  );
}

function judgeLeaks(kernel: HeapKernel, now: number, isComplete: boolean): LeakVerdict {
  if (isComplete && kernel.endsWithCollection())
    return { conclusive: true, method: 'collection', minimumAge: 0 };
  // Garbage with a finalizer, as every Tarantool tuple is, is freed only by its second sweep.
  const reach = kernel.reachOfTwoSweeps();
  if (reach <= LEAST_SHARE_JUDGED * now)
    return { conclusive: false, method: 'none', minimumAge: 0 };
  return { conclusive: true, method: 'age', minimumAge: now - reach };
}

function countSurvivors(kernel: HeapKernel, horizon: number, now: number): void {
  let next = 0;
  do next = kernel.countSurvivors(horizon, now, next);
  while (next !== 0);
}

function sizeClassesOf({ memory, SIZE_CLASSES: address }: HeapKernel): SizeClass[] {
  const sums = new Float64Array(memory.buffer, address.value, 2 * SIZE_CLASSES);
  return Array.from({ length: SIZE_CLASSES }, (_, exponent) => ({
    maxSize: 2 ** exponent,
    blocks: sums[2 * exponent],
    bytes: sums[2 * exponent + 1],
  })).filter(({ blocks }) => blocks > 0);
}

/** Sums up the heap through time, at the end of a recording, and has the kernel count the survivors. */
export function analyseHeap(
  kernel: HeapKernel,
  sites: readonly Frame[],
  timeline: Timeline,
  isComplete: boolean,
): HeapSummary {
  const totals = heapTotalsOf(kernel);
  const now = totals[HeapTotal.AllocatedBytes];
  const peak = { time: totals[HeapTotal.PeakTime], live: totals[HeapTotal.PeakLiveBytes] };
  const points = timeline.finish(now, totals[HeapTotal.LiveBytes]);
  const leaks = judgeLeaks(kernel, now, isComplete);
  if (leaks.conclusive) countSurvivors(kernel, now - leaks.minimumAge, now);

  const totalOf = siteTotalsOf(kernel, sites.length);
  const measures = [
    (site: number) => totalOf(site, Total.SurvivedBytes),
    (site: number) => peakBytesOf(totalOf, site, peak.live),
    (site: number) => totalOf(site, Total.LiveBytes),
    (site: number) => totalOf(site, Total.AllocatedBytes),
  ];
  return {
    timeline: { time: points.map(({ time }) => time), live: points.map(({ live }) => live), peak },
    sites: siteHistories(sites, totalOf, measures, points),
    sizes: sizeClassesOf(kernel),
    leaks,
  };
}
