import type { VmState } from '@ljprof/base';

export type { VmState };

/** What is known of a dump of either kind. */
export interface CommonDumpInfo {
  /** The file's name, or a stand-in such as `<stdin>`. */
  readonly name: string;
  /** The version of the symbol table's format. */
  readonly symtabVersion: number;
  /** The version of the events' format. */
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
  /** The samples of all VM states together. */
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
  /** New blocks. */
  readonly allocations: number;
  /** Blocks that were resized. */
  readonly reallocations: number;
  readonly frees: number;
  /** The bytes of all allocations and reallocations. */
  readonly allocatedBytes: number;
  /** The bytes that all frees and reallocations gave back. */
  readonly freedBytes: number;
  /** Of blocks that were allocated while recording, as are `liveBlocks` and `peakLiveBytes`. */
  readonly liveBytes: number;
  /** The blocks that were not freed by the end. */
  readonly liveBlocks: number;
  /** The most bytes that were live at once. */
  readonly peakLiveBytes: number;
  /** Frees and reallocations of blocks from before the recording. */
  readonly earlierFrees: number;
  /** The old sizes of those blocks. */
  readonly earlierFreedBytes: number;
  /** C symbols that the profiler wrote again, unchanged: its symbol flood. */
  readonly repeatedSymbols: number;
}

/** What `ljprof info --json` prints. */
export type DumpInfo = SysprofInfo | MemprofInfo;
