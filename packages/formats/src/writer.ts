import type { Metric, Profile } from '@ljprof/profile';

export interface WriterOptions {
  /** The metric to show; by default `samples` or `alloc_space`. */
  readonly metric?: Metric;
  /** By default, the dump's name. */
  readonly title?: string;
  /** Milliseconds between samples, which a dump does not record; 10 by default. */
  readonly interval?: number;
}

/** Yields its output in pieces, so that no output has to fit in one string. */
export type Writer = (profile: Profile, options: WriterOptions) => Iterable<string | Uint8Array>;
