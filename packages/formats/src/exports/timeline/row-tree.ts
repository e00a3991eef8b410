import {
  buildCallTree,
  type CallTree,
  groupFunctions,
  type Metric,
  NO_STACK,
  type Profile,
  StackBuilder,
} from '@ljprof/profile';

export interface RowTree extends CallTree {
  /** Only the rows that have a value have a node of the tree. */
  readonly nodeOfRow: Int32Array;
}

export function buildRowTree(profile: Profile, metric: Metric): RowTree {
  const tree = buildCallTree(profile, metric);
  const { ofFrame } = groupFunctions(profile.frames);
  // The builder numbers stacks as they first come, so it gives the tree's nodes their own indices.
  const nodes = new StackBuilder();
  tree.parent.forEach((parent, node) => nodes.child(parent, tree.function[node]));
  const nodeOfStack = new Int32Array(profile.stacks.parent.length);
  profile.stacks.parent.forEach((parent, stack) => {
    const caller = parent === NO_STACK ? NO_STACK : nodeOfStack[parent];
    nodeOfStack[stack] = nodes.child(caller, ofFrame[profile.stacks.frame[stack]]);
  });
  return { ...tree, nodeOfRow: profile.rows.stack.map((stack) => nodeOfStack[stack]) };
}
