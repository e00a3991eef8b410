import { type MemprofInfo, type Metric, type Profile, StackBuilder } from '@ljprof/profile';
import { Field, type HeapEvents } from '../../decode/memprof/heap-events';
import type { MemprofSink, Recording, RecordingEnd } from '../../decode/sinks';
import { type AggregateOptions, commonInfo } from '../aggregation';
import { analyseHeap, peakBytesOf } from './heap-analysis';
import {
  type HeapKernel,
  HeapTotal,
  heapTotalsOf,
  newHeapKernel,
  siteTotalsOf,
  Total,
} from './kernel';
import { SiteResolver } from './site-resolver';
import { stackOfSite } from './site-tree';
import { Timeline } from './timeline';

/** Makes the profile of one memprof recording. Its kernel does the work of each event. */
export class HeapAggregator implements MemprofSink {
  private readonly sites: SiteResolver;
  private readonly timeline: Timeline;
  private readonly kernel: HeapKernel;
  private batch = new Int32Array(0);

  constructor(
    private readonly recording: Recording,
    private readonly options: AggregateOptions,
    private readonly deliver: (profile: Profile) => void,
  ) {
    this.sites = new SiteResolver(recording.symtab, options);
    this.kernel = newHeapKernel(
      {
        resolveSite: (source, low, high, line) => this.sites.resolve(source, low, high, line),
        recordPoint: (time, live) => this.timeline.record(time, live),
      },
      options.heapAnalysis,
    );
    this.timeline = new Timeline(this.kernel, this.sites.table.frames);
  }

  luaChanged(slot: number): void {
    this.sites.lua.forget(slot);
    this.kernel.forgetRecentSites();
  }

  nativeChanged(slot: number): void {
    this.sites.natives.forget(slot);
    this.kernel.forgetRecentSites();
  }

  traceChanged(): void {
    this.kernel.forgetRecentSites();
  }

  events({ count, fields }: HeapEvents): void {
    const { kernel } = this;
    // A view is empty once the kernel's memory has grown.
    if (this.batch.length === 0)
      this.batch = new Int32Array(kernel.memory.buffer, kernel.BATCH.value);
    this.batch.set(fields.subarray(0, count * Field.Count));
    kernel.aggregate(count);
  }

  end(end: RecordingEnd): void {
    const { kernel, timeline } = this;
    const { table } = this.sites;
    const heap = this.options.heapAnalysis
      ? analyseHeap(kernel, table.frames, timeline, end.complete)
      : undefined;
    const totalOf = siteTotalsOf(kernel, table.frames.length);
    const used = Array.from(table.frames.keys()).filter(
      (site) => totalOf(site, Total.AllocatedBlocks) > 0,
    );
    const column = (total: Total): Float64Array =>
      Float64Array.from(used, (site) => totalOf(site, total));

    const values: Partial<Record<Metric, Float64Array>> = {
      alloc_space: column(Total.AllocatedBytes),
      alloc_objects: column(Total.AllocatedBlocks),
      inuse_space: column(Total.LiveBytes),
      inuse_objects: column(Total.LiveBlocks),
      ...(heap && {
        peak_space: Float64Array.from(used, (site) =>
          peakBytesOf(totalOf, site, heap.timeline.peak.live),
        ),
        survived_space: column(Total.SurvivedBytes),
        survived_objects: column(Total.SurvivedBlocks),
        shortlived_space: column(Total.ShortLivedBytes),
        shortlived_objects: column(Total.ShortLivedBlocks),
      }),
    };
    // Whole numbers this small add up exactly, so a merge does not depend on its order.
    const squaredSizes = column(Total.SquaredSizes).map((squares) => Math.round(squares / 2 ** 20));
    const stacks = new StackBuilder();
    const stack = Int32Array.from(used, (site) => stackOfSite(site, table, stacks));
    this.deliver({
      kind: 'memory',
      frames: table.frames,
      stacks: stacks.finish(),
      rows: { stack, squaredSizes },
      values,
      ...(heap && {
        heap,
        leaks: { recordings: [{ name: this.options.name, conclusive: heap.leaks.conclusive }] },
      }),
      dumps: [this.info(end)],
      warnings: [],
    });
  }

  private info(end: RecordingEnd): MemprofInfo {
    const totals = heapTotalsOf(this.kernel);
    return {
      kind: 'memprof',
      ...commonInfo(this.options.name, this.recording, end),
      allocations: totals[HeapTotal.Allocations],
      reallocations: totals[HeapTotal.Reallocations],
      frees: totals[HeapTotal.Frees],
      allocatedBytes: totals[HeapTotal.AllocatedBytes],
      freedBytes: totals[HeapTotal.FreedBytes],
      liveBytes: totals[HeapTotal.LiveBytes],
      liveBlocks: totals[HeapTotal.LiveBlocks],
      peakLiveBytes: totals[HeapTotal.PeakLiveBytes],
      earlierFrees: totals[HeapTotal.EarlierFrees],
      earlierFreedBytes: totals[HeapTotal.EarlierFreedBytes],
      repeatedSymbols: end.repeatedSymbols,
    };
  }
}
