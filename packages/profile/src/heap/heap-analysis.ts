import { HeapEventType, Source } from '@ljprof/parser';
import type { HeapSummary, SizeClass } from '../heap-summary';
import type { Frame } from '../model';
import { Collector } from './collector';
import type { LiveHeap } from './live-heap';
import { Peak } from './peak';
import { siteHistories } from './site-histories';
import { INTERNAL_SITE } from './site-resolver';
import { type SiteTotals, Total } from './site-totals';
import { findSurvivors, type Survivors } from './survivors';
import { Timeline } from './timeline';

/** The collector's frees have this header, as do a few of the compiler's and the profiler's. */
const INTERNAL_FREE = (Source.Internal << 2) | HeapEventType.Free;
const INTERNAL_REALLOC = (Source.Internal << 2) | HeapEventType.Realloc;

const SIZE_CLASSES = 66;

/** The exponent of the smallest power of two that holds a size. */
function sizeClassOf(size: number): number {
  return size > 2 ** 31 ? Math.ceil(Math.log2(size)) : size <= 1 ? 0 : 32 - Math.clz32(size - 1);
}

/** The work that only `report`, `leaks` and the page need: the heap through time. */
export class HeapAnalysis {
  readonly peak: Peak;
  private readonly timeline: Timeline;
  private readonly collector = new Collector();
  private readonly blocksBySize = new Float64Array(SIZE_CLASSES);
  private readonly bytesBySize = new Float64Array(SIZE_CLASSES);

  constructor(
    private readonly totals: SiteTotals,
    private readonly sites: readonly Frame[],
  ) {
    this.peak = new Peak(totals);
    this.timeline = new Timeline(totals, sites);
  }

  allocated(header: number, size: number, now: number, liveBytes: number): void {
    const sizeClass = sizeClassOf(size);
    this.blocksBySize[sizeClass]++;
    this.bytesBySize[sizeClass] += size;
    // The collector shrinks the VM's buffers as it goes, which is no pause in its work.
    if (header !== INTERNAL_REALLOC) this.collector.allocated();
    if (now >= this.timeline.nextTime) this.timeline.record(now, liveBytes);
  }

  released(header: number, site: number, size: number, birth: number, now: number): void {
    const { collector } = this;
    let lastSweep = collector.current;
    if (header === INTERNAL_FREE) {
      collector.freed();
      // The VM frees its own buffers at any time, so those count only in a run of frees.
      if (site !== INTERNAL_SITE || collector.isInRun) {
        collector.swept(birth, now);
        lastSweep = birth < collector.current.start ? collector.previous : collector.current;
      }
    }
    if (birth > lastSweep.reach) {
      this.totals.values[site * Total.Count + Total.ShortLivedBytes] += size;
      this.totals.values[site * Total.Count + Total.ShortLivedBlocks]++;
    }
  }

  /** A block from before the recording was freed or resized. */
  releasedEarlier(header: number): void {
    if (header === INTERNAL_FREE) this.collector.freed();
  }

  finish(
    heap: LiveHeap,
    now: number,
    liveBytes: number,
    isComplete: boolean,
  ): { summary: HeapSummary; survivors: Survivors } {
    const { peak, sites, totals } = this;
    sites.forEach((_, site) => peak.settle(site));
    const leaks = this.collector.verdict(now, isComplete);
    const survivors = findSurvivors(heap, sites.length, leaks, now);
    const points = this.timeline.finish(now, liveBytes);
    const timeline = {
      time: points.map((point) => point.time),
      live: points.map((point) => point.live),
      peak: { time: peak.time, live: peak.live },
    };
    const histories = siteHistories(sites, totals, survivors, points);
    return { summary: { timeline, sites: histories, sizes: this.sizeClasses(), leaks }, survivors };
  }

  private sizeClasses(): SizeClass[] {
    return Array.from(this.blocksBySize, (blocks, exponent) => ({
      maxSize: 2 ** exponent,
      blocks,
      bytes: this.bytesBySize[exponent],
    })).filter(({ blocks }) => blocks > 0);
  }
}
