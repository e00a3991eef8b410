import { isFrame } from '../model/known-frames';
import type { Profile } from '../model/profile';
import { NO_STACK } from '../model/stack-builder';
import { restack } from './restack/restack';

/** A profile in which no function is its own direct caller. */
export function collapseRecursion(profile: Profile): Profile {
  const { frames } = profile;
  const { parent, frame } = profile.stacks;
  const recurs = (stack: number): boolean =>
    parent[stack] !== NO_STACK &&
    frames[frame[stack]].kind !== 'group' &&
    isFrame(frames[frame[stack]], frames[frame[parent[stack]]]);
  return restack(profile, {
    extend(caller, stack, make) {
      if (!recurs(stack)) return make.keep(caller, stack);
      // The innermost call has the line that was running.
      return profile.stacks.line ? make.keep(make.parentOf(caller), stack) : caller;
    },
  });
}
