import type { Metric, Profile } from '@ljprof/profile';

export interface WriterOptions {
  /** The metric to show; by default `samples` or `alloc_space`. */
  readonly metric?: Metric;
  /** By default, the dump's name. */
  readonly title?: string;
  /** Milliseconds between samples, which a dump does not record; 10 by default. */
  readonly interval?: number;
  /** For `svg` and `html`: an earlier profile, which makes the graph show what changed since. */
  readonly baseline?: Profile;
  /** With `baseline`: compare amounts, and not shares. */
  readonly absolute?: boolean;
}
