import type { CallTree } from '@ljprof/profile';

/** Samples laid end to end, for readers that draw them along an axis. */
export interface Timeline {
  /** The call tree's node of each sample. */
  readonly node: Int32Array;
  /** How much of the metric each sample stands for. */
  readonly weight: Float64Array;
}

/**
 * A dump has no clock, so samples follow the tree, which makes a reader's chart over time a flame
 * graph. Each has weight 1 if the total is within `budget`, and otherwise they are heavier, so that
 * there are at most `budget` of them and one more for each node.
 */
export function layOut(tree: CallTree, budget: number): Timeline {
  const fullWeight = Math.max(1, Math.ceil(tree.sum / budget));
  const length = tree.self.reduce((count, value) => count + Math.ceil(value / fullWeight), 0);
  const timeline = { node: new Int32Array(length), weight: new Float64Array(length) };
  let sample = 0;
  tree.self.forEach((value, node) => {
    for (let left = value; left > 0; left -= fullWeight, sample++) {
      timeline.node[sample] = node;
      timeline.weight[sample] = Math.min(left, fullWeight);
    }
  });
  return timeline;
}
