import { groupFunctions, type Profile } from '@ljprof/profile';
import { PAUSE, type WriterOptions } from '@ljprof/views';

export { PAUSE, type WriterOptions };

/** Yields its output in pieces, so that no output has to fit in one string. */
export type Writer = (profile: Profile, options: WriterOptions) => Iterable<string | Uint8Array>;

/** Sorts the functions, which is the longest step of most writers and is then remembered. */
export function* prepare({ frames }: Profile): Iterable<string> {
  yield PAUSE;
  groupFunctions(frames);
  yield PAUSE;
}
