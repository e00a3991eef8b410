import type { VmState } from '@ljprof/base';

export type { VmState };

/** What is known of a dump of either kind. */
export interface CommonDumpInfo {
  /** The file's name, or a stand-in such as `<stdin>`. */
  readonly name: string;
  readonly symtabVersion: number;
  readonly streamVersion: number;
  /** False if the dump is cut short or damaged. */
  readonly complete: boolean;
  /** Its size, uncompressed. */
  readonly bytes: number;
  /** More than 1 where dumps were joined by `cat`. */
  readonly recordings: number;
}

export interface SysprofInfo extends CommonDumpInfo {
  readonly kind: 'sysprof';
  readonly samples: number;
  /** Samples in each state that has any, largest first. */
  readonly vmstate: Readonly<Partial<Record<VmState, number>>>;
  /** Samples with Lua frames that were left out, because they belong to a fiber that had yielded. */
  readonly staleLuaStacks: number;
  /** Host frames that broken unwinding wrote as 0. */
  readonly nullHostFrames: number;
}

/** A reallocation adds its new size to `allocatedBytes`, and its old one to `freedBytes`. */
export interface MemprofInfo extends CommonDumpInfo {
  readonly kind: 'memprof';
  readonly allocations: number;
  readonly reallocations: number;
  readonly frees: number;
  readonly allocatedBytes: number;
  readonly freedBytes: number;
  /** Of blocks that were allocated while recording, as are `liveBlocks` and `peakLiveBytes`. */
  readonly liveBytes: number;
  readonly liveBlocks: number;
  readonly peakLiveBytes: number;
  /** Frees and reallocations of blocks from before the recording, and their bytes. */
  readonly earlierFrees: number;
  readonly earlierFreedBytes: number;
  /** C symbols that the profiler wrote again, unchanged: its symbol flood. */
  readonly repeatedSymbols: number;
}

export type DumpInfo = SysprofInfo | MemprofInfo;
