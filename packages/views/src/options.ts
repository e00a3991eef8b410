import type { Metric, Profile } from '@ljprof/profile';

/** What the writers of all formats can be told. */
export interface WriterOptions {
  /** The metric to show; by default `samples` or `alloc_space`. */
  readonly metric?: Metric;
  /** By default, the dump's name. */
  readonly title?: string;
  /** Milliseconds between samples, which a dump does not record; by default the profile's own, or 10. */
  readonly interval?: number;
  /** For `svg` and `html`: show CPU time in place of samples. The interval must be known. */
  readonly time?: boolean;
  /** For `svg` and `html`: start from where the values arise, with the callers beneath. */
  readonly inverted?: boolean;
  /** For `svg`: its width in pixels; 1400 by default. */
  readonly width?: number;
  /** For `svg` and `html`: an earlier profile, which makes the graph show what changed since. */
  readonly baseline?: Profile;
  /** With `baseline`: compare amounts, and not shares. */
  readonly absolute?: boolean;
}
