import type { MemprofInfo, Profile } from '@ljprof/profile';
import type { HeapEvents } from '../../decode/memprof/heap-events';
import type { MemprofSink, Recording, RecordingEnd } from '../../decode/sinks';
import { type AggregateOptions, commonInfo } from '../aggregation';
import { HeapAnalysis } from './heap-analysis';
import { Inbox } from './inbox';
import { type HeapKernel, heapTotalsOf, newHeapKernel } from './kernel';
import { TallyField, TotalsField } from './kernel.generated';
import { INTERNAL_SITE, SiteResolver } from './site-resolver';
import { stackSites } from './site-stacks';
import { Depth, Tallies } from './tallies';

/** In bytes allocated. Slices double from here. */
const FIRST_SLICE = 64;

/** Makes the profile of one memprof recording. Its kernel does the work of each event. */
export class HeapAggregator implements MemprofSink {
  private readonly sites: SiteResolver;
  private readonly kernel: HeapKernel;
  private readonly depth: Depth;
  private readonly analysis?: HeapAnalysis;
  private readonly inbox: Inbox;

  constructor(
    private readonly recording: Recording,
    private readonly options: AggregateOptions,
    private readonly deliver: (profile: Profile) => void,
  ) {
    const { heapAnalysis, allocationsOnly, totalsOnly } = options;
    const sites = (this.sites = new SiteResolver(recording.symtab, options));
    this.depth = heapAnalysis
      ? Depth.Analysis
      : allocationsOnly
        ? Depth.Allocations
        : Depth.LiveBlocks;
    const resolveSite = totalsOnly ? (): number => INTERNAL_SITE : sites.resolve.bind(sites);
    if (heapAnalysis) this.analysis = new HeapAnalysis(resolveSite, sites.table.frames);
    this.kernel = this.analysis?.kernel ?? newHeapKernel({ resolveSite });
    this.inbox = new Inbox(this.kernel);
    if (this.keepsOrder) this.kernel.startSlices(FIRST_SLICE);
  }

  private get keepsOrder(): boolean {
    const { order, heapOrder } = this.options;
    return this.depth === Depth.Analysis && order !== false && heapOrder !== false;
  }

  luaChanged(slot: number): void {
    this.sites.lua.forget(slot);
    this.kernel.forgetSites();
  }

  nativeChanged(slot: number): void {
    this.sites.natives.forget(slot);
    this.kernel.forgetSites();
  }

  traceChanged(): void {
    this.kernel.forgetSites();
  }

  gap(): void {
    this.kernel.noteGap();
  }

  events(events: HeapEvents): void {
    const { kernel } = this;
    const { count } = events;
    this.inbox.take(events);
    if (this.depth === Depth.Allocations) kernel.countAllocations(count);
    else kernel.follow(count);
  }

  end(end: RecordingEnd): void {
    const { kernel, analysis, options } = this;
    const { frames } = this.sites.table;
    kernel.addUpPatterns();
    analysis?.countSurvivors({ hasEnd: end.hasEndMark, collected: options.collected });
    const tallies = new Tallies(kernel, frames.length, this.depth);
    const values = tallies.values();
    // Whole numbers this small add up exactly, so a merge does not depend on its order.
    const squaredSizes = tallies.sum(TallyField.SquaredSizes);
    squaredSizes.forEach((sum, row) => sum > 0 && (squaredSizes[row] = Math.round(sum / 2 ** 20)));
    const info = this.info(end);
    const order = this.keepsOrder && tallies.order(info.allocatedBytes);
    const findings = analysis?.finish(info, tallies.siteOfRow, values);
    const { stacks, stackOfSite: stack } = stackSites(this.sites, tallies.siteOfRow);
    this.deliver({
      kind: 'memory',
      frames,
      stacks,
      rows: { stack, squaredSizes },
      values,
      ...(order && { order }),
      ...findings,
      dumps: [info],
      warnings: [],
    });
  }

  private info(end: RecordingEnd): MemprofInfo {
    const totals = heapTotalsOf(this.kernel);
    return {
      kind: 'memprof',
      ...commonInfo(this.options.name, this.recording, end),
      allocations: totals[TotalsField.Allocations],
      reallocations: totals[TotalsField.Reallocations],
      frees: totals[TotalsField.Frees],
      allocatedBytes: totals[TotalsField.AllocatedBytes],
      freedBytes: totals[TotalsField.FreedBytes],
      liveBytes: totals[TotalsField.LiveBytes],
      liveBlocks: totals[TotalsField.LiveBlocks],
      peakLiveBytes: totals[TotalsField.PeakLiveBytes],
      earlierFrees: totals[TotalsField.EarlierFrees],
      earlierFreedBytes: totals[TotalsField.EarlierFreedBytes],
      repeatedSymbols: end.repeatedSymbols,
    };
  }
}
