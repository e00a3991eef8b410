import type { Profile } from '../model/profile';
import { depthsOf } from '../model/stack-builder';
import { restack } from './restack/restack';

export const LEFT_OUT = '[frames left out]';

/**
 * A profile where a stack deeper than `limit` has one frame in place of its middle. That keeps both
 * ends, which say who called and what ran. Without such stacks, the same profile.
 */
export function shortenStacks(profile: Profile, limit: number): Profile {
  const { parent } = profile.stacks;
  const depth = depthsOf(profile.stacks);
  if (profile.rows.stack.every((stack) => depth[stack] < limit)) return profile;

  const outerLength = limit >> 1;
  const innerLength = limit - outerLength - 1;
  const outerPart = new Int32Array(parent.length);
  parent.forEach((caller, stack) => {
    outerPart[stack] = depth[stack] < outerLength ? stack : outerPart[caller];
  });
  return restack(profile, {
    place(row, make) {
      const stack = profile.rows.stack[row];
      if (depth[stack] < limit) return make.copy(stack);
      let middle = stack;
      for (let step = 0; step < innerLength; step++) middle = parent[middle];
      const gap = make.child(
        make.copy(outerPart[stack]),
        make.frame({ kind: 'vm', name: LEFT_OUT }),
      );
      return make.copy(stack, gap, middle);
    },
  });
}
