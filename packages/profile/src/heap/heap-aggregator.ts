import {
  Field,
  type HeapEvents,
  HeapEventType,
  type MemprofSink,
  type Recording,
  type RecordingEnd,
} from '@ljprof/parser';
import { type AggregateOptions, commonInfo } from '../aggregation';
import type { MemprofInfo } from '../dump-info';
import type { Metric, Profile } from '../model';
import { StackBuilder } from '../stack-builder';
import { BEFORE_RECORDING } from './collector';
import { HeapAnalysis } from './heap-analysis';
import { LiveHeap } from './live-heap';
import { SiteResolver } from './site-resolver';
import { SiteTotals, Total } from './site-totals';
import { stackOfSite } from './site-tree';

/** Follows the heap of one recording. A block belongs to the site that last allocated or resized it. */
export class HeapAggregator implements MemprofSink {
  private readonly sites: SiteResolver;
  private readonly totals = new SiteTotals();
  private readonly heap: LiveHeap;
  private readonly analysis?: HeapAnalysis;

  /** By `HeapEventType`. */
  private readonly eventCounts = new Float64Array(4);
  /** Also the clock: a dump has no other. */
  private allocatedBytes = 0;
  private freedBytes = 0;
  private liveBytes = 0;
  private peakLiveBytes = 0;
  private earlierFrees = 0;
  private earlierFreedBytes = 0;

  constructor(
    private readonly recording: Recording,
    private readonly options: AggregateOptions,
    private readonly deliver: (profile: Profile) => void,
  ) {
    this.sites = new SiteResolver(recording.symtab, options);
    this.heap = new LiveHeap(options.heapAnalysis === true);
    this.analysis = options.heapAnalysis
      ? new HeapAnalysis(this.totals, this.sites.table.frames)
      : undefined;
  }

  luaChanged(slot: number): void {
    this.sites.lua.forget(slot);
  }

  nativeChanged(slot: number): void {
    this.sites.natives.forget(slot);
  }

  events(events: HeapEvents): void {
    const { heap, analysis, eventCounts } = this;
    const { count, fields, oldSize, newSize } = events;
    // An event adds at most three frames: a trace, its start, or a C function and its address.
    this.totals.reserve(this.sites.table.frames.length + 3 * count);
    if (heap.outgrowsCache) heap.fetchAhead(events);

    for (let event = 0, at = 0; event < count; event++, at += Field.Count) {
      const header = fields[at + Field.Header];
      const newLow = fields[at + Field.NewLow];
      const newHigh = fields[at + Field.NewHigh];
      const allocates = (header & HeapEventType.Alloc) !== 0;
      // An allocation that failed returned 0, and left the old block as it was.
      const hasFailed = allocates && newLow === 0 && newHigh === 0;
      let birth = this.allocatedBytes;
      eventCounts[header & 3]++;

      if (header & HeapEventType.Free) {
        this.freedBytes += oldSize[event];
        if (!hasFailed)
          birth = this.release(
            header,
            fields[at + Field.OldLow],
            fields[at + Field.OldHigh],
            oldSize[event],
          );
      }
      if (allocates) {
        const site = this.sites.siteOf(fields, at);
        const size = newSize[event];
        this.totals.values[site * Total.Count + Total.AllocatedBytes] += size;
        this.totals.values[site * Total.Count + Total.AllocatedBlocks]++;
        this.totals.squaredSizes[site] += size * size;
        this.allocatedBytes += size;
        if (!hasFailed) this.hold(newLow, newHigh, site, size, birth);
        analysis?.allocated(header, size, this.allocatedBytes, this.liveBytes);
      }
    }
  }

  end(end: RecordingEnd): void {
    const { totals, sites, heap } = this;
    const siteCount = sites.table.frames.length;
    totals.reserve(siteCount);
    const analysed = this.analysis?.finish(heap, this.allocatedBytes, this.liveBytes, end.complete);

    const used = Array.from({ length: siteCount }, (_, site) => site).filter(
      (site) => totals.get(site, Total.AllocatedBlocks) > 0,
    );
    const column = (total: Total): Float64Array =>
      Float64Array.from(used, (site) => totals.get(site, total));
    const values: Partial<Record<Metric, Float64Array>> = {
      alloc_space: column(Total.AllocatedBytes),
      alloc_objects: column(Total.AllocatedBlocks),
      inuse_space: column(Total.LiveBytes),
      inuse_objects: column(Total.LiveBlocks),
    };
    if (analysed) {
      values.peak_space = column(Total.PeakBytes);
      values.survived_space = Float64Array.from(used, (site) => analysed.survivors.bytes[site]);
      values.survived_objects = Float64Array.from(used, (site) => analysed.survivors.blocks[site]);
      values.shortlived_space = column(Total.ShortLivedBytes);
      values.shortlived_objects = column(Total.ShortLivedBlocks);
    }

    const stacks = new StackBuilder();
    const stack = Int32Array.from(used, (site) => stackOfSite(site, sites.table, stacks));
    // Whole numbers this small add up exactly, so a merge does not depend on its order.
    const squaredSizes = Float64Array.from(used, (site) =>
      Math.round(totals.squaredSizes[site] / 2 ** 20),
    );
    this.deliver({
      kind: 'memory',
      frames: sites.table.frames,
      stacks: stacks.finish(),
      rows: { stack, squaredSizes },
      values,
      ...(analysed && { heap: analysed.summary }),
      dumps: [this.info(end)],
      warnings: [],
    });
  }

  /** Returns the block's birth, which a resized block keeps: it is the same object. */
  private release(header: number, low: number, high: number, recordedSize: number): number {
    const { heap, analysis } = this;
    if (heap.remove(low, high)) {
      this.addLive(heap.removedSite, -heap.removedSize, -1);
      analysis?.released(
        header,
        heap.removedSite,
        heap.removedSize,
        heap.removedBirth,
        this.allocatedBytes,
      );
      return heap.removedBirth;
    }
    if (low === 0 && high === 0) return this.allocatedBytes;
    this.earlierFrees++;
    this.earlierFreedBytes += recordedSize;
    analysis?.releasedEarlier(header);
    return BEFORE_RECORDING;
  }

  private hold(low: number, high: number, site: number, size: number, birth: number): void {
    const { heap } = this;
    // Two blocks cannot share an address, so the first one's free went unrecorded.
    if (heap.remove(low, high)) this.addLive(heap.removedSite, -heap.removedSize, -1);
    heap.add(low, high, site, size, birth);
    this.addLive(site, size, 1);
    if (this.liveBytes > this.peakLiveBytes) {
      this.peakLiveBytes = this.liveBytes;
      this.analysis?.peak.reach(this.allocatedBytes, this.liveBytes);
    }
  }

  private addLive(site: number, bytes: number, blocks: number): void {
    this.analysis?.peak.settle(site);
    this.totals.values[site * Total.Count + Total.LiveBytes] += bytes;
    this.totals.values[site * Total.Count + Total.LiveBlocks] += blocks;
    this.liveBytes += bytes;
  }

  private info(end: RecordingEnd): MemprofInfo {
    return {
      kind: 'memprof',
      ...commonInfo(this.options.name, this.recording, end),
      allocations: this.eventCounts[HeapEventType.Alloc],
      reallocations: this.eventCounts[HeapEventType.Realloc],
      frees: this.eventCounts[HeapEventType.Free],
      allocatedBytes: this.allocatedBytes,
      freedBytes: this.freedBytes,
      liveBytes: this.liveBytes,
      liveBlocks: this.heap.count,
      peakLiveBytes: this.peakLiveBytes,
      earlierFrees: this.earlierFrees,
      earlierFreedBytes: this.earlierFreedBytes,
      repeatedSymbols: end.repeatedSymbols,
    };
  }
}
