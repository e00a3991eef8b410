import { LjprofError } from '@ljprof/base';
import { compileKernel } from '../../decode/window/kernel';
import { ANALYSING_KERNEL, KERNEL } from './kernel.generated';

interface Constant {
  readonly value: number;
}

/** The exports of kernel/index.ts, where each is described. */
export interface HeapKernel {
  readonly memory: WebAssembly.Memory;
  readonly BATCH: Constant;
  readonly TOTALS: Constant;
  readonly SIZE_CLASSES: Constant;
  aggregate(count: number): void;
  forgetRecentSites(): void;
  siteTotals(count: number): number;
  endsWithCollection(): number;
  reachOfTwoSweeps(): number;
  countSurvivors(horizon: number, now: number, first: number): number;
  removeBlock(low: number, high: number): number;
  putBlock(low: number, high: number, site: number, size: number): number;
  removedSize(): number;
}

/** What kernel/host.ts asks for. */
export interface HeapHost {
  resolveSite(source: number, low: number, high: number, line: number): number;
  recordPoint(time: number, liveBytes: number): number;
}

/** `Totals` of kernel/aggregator.ts. */
export const enum HeapTotal {
  Allocations = 1,
  Frees,
  Reallocations,
  AllocatedBytes,
  FreedBytes,
  LiveBytes,
  LiveBlocks,
  PeakLiveBytes,
  PeakTime,
  EarlierFrees,
  EarlierFreedBytes,
  Count,
}

/** `Site` of kernel/sites.ts. */
export const enum Total {
  AllocatedBytes,
  AllocatedBlocks,
  SquaredSizes,
  LiveBytes,
  LiveBlocks,
  PeakBytes,
  PeakSeen,
  ShortLivedBytes,
  ShortLivedBlocks,
  LongestLifetime,
  LargestSize,
  LargestSizeTime,
  SurvivedBytes,
  SurvivedBlocks,
  OldestSurvivorAge,
  /** Survivors' bytes by when they were born, in `PERIODS` equal periods. */
  FirstPeriod,
  Count = 24,
}

export const PERIODS = 5;

/** Reads a site's total, for as long as the kernel does no more work. */
export type SiteTotals = (site: number, total: Total) => number;

const compiled: { plain?: WebAssembly.Module; analysing?: WebAssembly.Module } = {};

function outOfMemory(): never {
  throw new LjprofError(
    'over-limit',
    'the live blocks need more memory than there is, or over 4 GiB; read a shorter recording',
  );
}

/** A heap with no blocks. Without a host, it can only put and remove them. */
export function newHeapKernel(
  { resolveSite = () => 0, recordPoint = () => Infinity }: Partial<HeapHost> = {},
  analyses = false,
): HeapKernel {
  const module = analyses
    ? (compiled.analysing ??= compileKernel(ANALYSING_KERNEL))
    : (compiled.plain ??= compileKernel(KERNEL));
  const imports = { host: { resolveSite, recordPoint, outOfMemory } };
  return new WebAssembly.Instance(module, imports).exports as unknown as HeapKernel;
}

export function siteTotalsOf(kernel: HeapKernel, siteCount: number): SiteTotals {
  const address = kernel.siteTotals(siteCount) >>> 0;
  const values = new Float64Array(kernel.memory.buffer, address, siteCount * Total.Count);
  return (site, total) => values[site * Total.Count + total];
}

export function heapTotalsOf({ memory, TOTALS }: HeapKernel): Float64Array {
  return new Float64Array(memory.buffer, TOTALS.value, HeapTotal.Count).slice();
}
