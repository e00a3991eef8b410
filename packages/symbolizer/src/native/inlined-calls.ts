import { type Profile, restack } from '@ljprof/profile';

/** A profile with the frames of `callees` put in after the frame that has them. */
export function withCallees(
  profile: Profile,
  callees: ReadonlyMap<number, readonly number[]>,
): Profile {
  if (callees.size === 0) return profile;
  return restack(profile, {
    extend(caller, stack, make) {
      const frame = profile.stacks.frame[stack];
      let innermost = make.keep(caller, stack);
      for (const callee of callees.get(frame) ?? []) innermost = make.child(innermost, callee);
      return innermost;
    },
  });
}
