import type { Profile } from '../model/profile';
import { NO_STACK, StackBuilder } from '../model/stack-builder';

export const LEFT_OUT = '[frames left out]';

/**
 * The same rows and values, where a stack deeper than `limit` has one frame in place of its middle.
 * That keeps both ends, which say who called and what ran. Without such stacks, the same profile.
 */
export function shortenStacks(profile: Profile, limit: number): Profile {
  const { parent, frame } = profile.stacks;
  const depth = new Int32Array(parent.length);
  parent.forEach((caller, stack) => (depth[stack] = caller === NO_STACK ? 1 : depth[caller] + 1));
  if (profile.rows.stack.every((stack) => depth[stack] <= limit)) return profile;

  const outerLength = limit >> 1;
  const innerLength = limit - outerLength - 1;
  const builder = new StackBuilder();
  const whole = new Int32Array(parent.length);
  const outerPart = new Int32Array(parent.length);
  parent.forEach((caller, stack) => {
    if (depth[stack] <= limit) {
      whole[stack] = builder.child(caller === NO_STACK ? NO_STACK : whole[caller], frame[stack]);
    }
    outerPart[stack] = depth[stack] <= outerLength ? whole[stack] : outerPart[caller];
  });

  const inner = new Int32Array(innerLength);
  const stack = profile.rows.stack.map((deep) => {
    if (depth[deep] <= limit) return whole[deep];
    for (let at = deep, left = innerLength; left > 0; at = parent[at]) inner[--left] = frame[at];
    const gap = builder.child(outerPart[deep], profile.frames.length);
    return inner.reduce((caller, callee) => builder.child(caller, callee), gap);
  });
  return {
    ...profile,
    frames: [...profile.frames, { kind: 'vm', name: LEFT_OUT }],
    stacks: builder.finish(),
    rows: { ...profile.rows, stack },
  };
}
