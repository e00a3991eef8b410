import type { Profile } from '@ljprof/profile';
import type { WriterOptions } from '@ljprof/views';

export type { WriterOptions };

/** Yields its output in pieces, so that no output has to fit in one string. */
export type Writer = (profile: Profile, options: WriterOptions) => Iterable<string | Uint8Array>;
