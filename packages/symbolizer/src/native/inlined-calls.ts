import { NO_STACK, type Profile, StackBuilder } from '@ljprof/profile';

/** A profile's stacks and rows, with the frames of `callees` put in after the frame that has them. */
export function withCallees(
  { stacks, rows }: Profile,
  callees: ReadonlyMap<number, readonly number[]>,
): Pick<Profile, 'stacks' | 'rows'> {
  if (callees.size === 0) return { stacks, rows };
  const builder = new StackBuilder();
  const newStack = new Int32Array(stacks.parent.length);
  stacks.parent.forEach((parent, stack) => {
    const frame = stacks.frame[stack];
    let current = builder.child(parent === NO_STACK ? NO_STACK : newStack[parent], frame);
    for (const callee of callees.get(frame) ?? []) current = builder.child(current, callee);
    newStack[stack] = current;
  });
  return {
    stacks: builder.finish(),
    rows: { ...rows, stack: rows.stack.map((stack) => newStack[stack]) },
  };
}
