/** What took the samples, or followed the allocations, of a `.ljprof` recording. */
export type Engine = 'jit.profile' | 'sysprof' | 'memprof';

/** A file or stream that went into a profile. */
export interface InputInfo {
  /** The file's name, or a stand-in such as `<stdin>`. */
  readonly name: string;
  /** A `recording` is what `ljprof record` or its agent wrote. */
  readonly format: 'dump' | 'folded' | 'recording';
  /** False if it is cut short or damaged. */
  readonly complete: boolean;
  /** Only a recording says. */
  readonly engine?: Engine;
  /** The name of the recorded server. */
  readonly instance?: string;
  /** The version of the recorded server. */
  readonly serverVersion?: string;
  /** Milliseconds between its samples. */
  readonly interval?: number;
}

/** An option that changed what a profile holds, as the command spells it: `focus` and `shop/`. */
export interface AppliedFilter {
  /** The flag, without its dashes. */
  readonly option: string;
  /** Empty for a flag that takes none. */
  readonly value: string;
}
