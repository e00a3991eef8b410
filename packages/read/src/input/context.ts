import type { Shortcuts } from '@ljprof/dump';
import type { Metric, Profile } from '@ljprof/profile';
import type { DumpSymbol } from '@ljprof/symbolizer';
import type { Decompressors } from '../compression/decompressors';

/** What to make of an input's bytes. */
export interface ReadSettings {
  /**
   * Set it to false to read a memprof dump a little faster, with only the `alloc_*` and `inuse_*`
   * metrics and no `heap`.
   */
  readonly heapAnalysis?: boolean;
  /** Keep the objects of a heap snapshot, which the `heapsnapshot` format needs. */
  readonly heapGraph?: boolean;
  /** Says that a memprof dump ends with a full collection, where that freed too little to be seen. */
  readonly collected?: boolean;
  /** Set it to false to save time and memory where no range or time axis is wanted: there is then no `order`. */
  readonly order?: boolean;
  /** What the numbers of folded text count, which the text does not say. A dump ignores it. */
  readonly metric?: Metric;
  /** Milliseconds between samples, which a dump or folded text does not say. A recording has its own. */
  readonly interval?: number;
}

export interface InputContext {
  /** Stops the work, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Makes a cut or damaged input an error, where it would be a result with a warning. */
  readonly strict?: boolean;
  /** A command has its thread to itself, and need not pause for others. */
  readonly isCommand?: boolean;
  /** By default, `PORTABLE_DECOMPRESSORS`. */
  readonly decompressors?: Decompressors;
}

/**
 * Gives a profile's frames the best names that its caller can find. `symbols` are a dump's C symbols
 * in address order; other formats have none, and no addresses to look up.
 */
export type Namer = (profile: Profile, symbols?: () => Iterable<DumpSymbol>) => Promise<Profile>;

/** All that reading needs besides the bytes. */
export interface ReadContext extends InputContext, ReadSettings, Shortcuts {
  /** Keep a native frame for each address, for a namer that has the binaries. */
  readonly exactAddresses?: boolean;
  readonly nameFrames: Namer;
}
