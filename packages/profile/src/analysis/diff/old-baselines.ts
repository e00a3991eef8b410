// Users keep folded text as the baseline of a gate. Where release 0.1.0 wrote a worse stack or name
// than today's, the text is brought up to date, so that nothing seems to have grown.
import { inputsOf } from '../../model/inputs';
import {
  CALLERS_UNKNOWN_FRAME,
  isFrame,
  JIT_CODE_FRAME,
  UNKNOWN_FRAME,
} from '../../model/known-frames';
import type { Frame, Profile } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';
import { restack } from '../../transform/restack/restack';

/** The last symbols of the program and of the loader, which took every address after them. */
const FALSE_OWNERS: ReadonlyMap<string, Frame> = new Map([
  ['_fini', JIT_CODE_FRAME],
  ['__rtld_version_placeholder', UNKNOWN_FRAME],
]);
const CALLS_FINALIZER = /^gc_(?:call_finalizer|finalize)\b/;

export function updateBaseline(before: Profile, after: Profile): Profile {
  const isText = (profile: Profile): boolean =>
    inputsOf(profile).every(({ format }) => format === 'folded');
  const isCurrent = (profile: Profile): boolean =>
    profile.frames.some((frame) => isFrame(frame, CALLERS_UNKNOWN_FRAME));
  if (
    before.kind !== 'cpu' ||
    !isText(before) ||
    isCurrent(before) ||
    (isText(after) && !isCurrent(after))
  )
    return before;

  const marksTraces = isCurrent(after);
  const frames = before.frames.map((frame) => FALSE_OWNERS.get(frame.name) ?? frame);
  const { parent, frame } = before.stacks;
  const frameOf = (stack: number): Frame => frames[frame[stack]];
  return restack(
    { ...before, frames },
    {
      place(row, make) {
        const leaf = before.rows.stack[row];
        const isLoneTrace =
          frameOf(leaf).kind === 'trace' &&
          parent[leaf] !== NO_STACK &&
          parent[parent[leaf]] === NO_STACK;
        if (isLoneTrace && marksTraces)
          return make.copy(leaf, make.child(NO_STACK, make.frame(CALLERS_UNKNOWN_FRAME)));
        if (!CALLS_FINALIZER.test(frameOf(leaf).name)) return make.copy(leaf);
        // The finalizer was drawn as the collector's caller.
        let finalizer = leaf;
        while (finalizer !== NO_STACK && frameOf(finalizer).kind === 'native')
          finalizer = parent[finalizer];
        return finalizer === NO_STACK
          ? make.copy(leaf)
          : make.child(make.copy(leaf), frame[finalizer]);
      },
    },
  );
}
