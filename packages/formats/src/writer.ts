import { groupFunctions, type Profile } from '@ljprof/profile';
import type { WriterOptions } from '@ljprof/views';

export type { WriterOptions };

/** Yields its output in pieces, so that no output has to fit in one string. */
export type Writer = (profile: Profile, options: WriterOptions) => Iterable<string | Uint8Array>;

/** An empty piece. A writer yields it between long steps, so that other work can have the thread. */
export const PAUSE = '';

/** Sorts the functions, which is the longest step of most writers and is then remembered. */
export function* prepare({ frames }: Profile): Iterable<string> {
  yield PAUSE;
  groupFunctions(frames);
  yield PAUSE;
}
