import { LjprofError } from '@ljprof/base';
import { groupFunctions } from '../../model/functions';
import { chooseMetric, kindName, sharedMetrics } from '../../model/metrics';
import type { Metric, Profile } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';
import { buildCallTree, type CallTree } from '../tree/call-tree';

/** One profile's values for each node of a `DiffTree`; 0 where it lacks that stack. */
export type DiffSide = Pick<CallTree, 'self' | 'total' | 'sum'>;

/**
 * A `CallTree` over the stacks of two profiles. Nodes are in depth-first order, with siblings sorted
 * by name, and each has a total on at least one side. `{ ...tree, ...tree.after }` reads as a
 * `CallTree` of that side.
 */
export interface DiffTree extends Omit<CallTree, keyof DiffSide> {
  readonly metric: Metric;
  readonly before: DiffSide;
  readonly after: DiffSide;
}

/** The metric that was asked for, or the first that both sides have. */
export function commonMetric(before: Profile, after: Profile, metric?: Metric): Metric {
  if (before.kind !== after.kind) {
    const [first, second] = [before, after].map(({ kind }) => kindName(kind));
    throw new LjprofError('mixed-kinds', `cannot compare a ${first} with a ${second}`);
  }
  const shared = sharedMetrics(before, after);
  const chosen = chooseMetric(after, chooseMetric(before, metric ?? shared[0]));
  if (shared.includes(chosen)) return chosen;
  throw new LjprofError('mixed-kinds', `cannot compare ${chosen}, since its units differ`);
}

/** Steps through one side's tree, and notes where each of its nodes lands in the union. */
class SideWalk {
  private readonly positions: Int32Array;
  private node = 0;

  constructor(
    private readonly tree: CallTree,
    private readonly unionFunction: Int32Array,
  ) {
    this.positions = new Int32Array(tree.parent.length);
  }

  /** -1 past the last node. */
  get depth(): number {
    return this.node < this.positions.length ? this.tree.depth[this.node] : -1;
  }

  get function(): number {
    return this.unionFunction[this.tree.function[this.node]];
  }

  placeAt(position: number): void {
    this.positions[this.node++] = position;
  }

  side(size: number): DiffSide {
    const self = new Float64Array(size);
    const total = new Float64Array(size);
    for (let node = 0; node < this.positions.length; node++) {
      self[this.positions[node]] = this.tree.self[node];
      total[this.positions[node]] = this.tree.total[node];
    }
    return { self, total, sum: this.tree.sum };
  }
}

/** Frames are matched by their names, as they are. */
export function buildDiffTree(before: Profile, after: Profile, metric?: Metric): DiffTree {
  const chosen = commonMetric(before, after, metric);
  const beforeTree = buildCallTree(before, chosen);
  const afterTree = buildCallTree(after, chosen);
  const functions = groupFunctions([...beforeTree.functions, ...afterTree.functions]);
  const left = new SideWalk(beforeTree, functions.ofFrame);
  const right = new SideWalk(afterTree, functions.ofFrame.subarray(beforeTree.functions.length));

  const mostNodes = beforeTree.parent.length + afterTree.parent.length;
  const parents = new Int32Array(mostNodes);
  const nodeFunctions = new Int32Array(mostNodes);
  const depths = new Int32Array(mostNodes);
  const path: number[] = [];
  let count = 0;
  // Both trees are sorted alike, so they merge as lists do. Each side's next node hangs from the
  // current path: the deeper one comes first, and at one depth the two are siblings or the same.
  while (left.depth >= 0 || right.depth >= 0) {
    const order = right.depth - left.depth || left.function - right.function;
    const { depth, function: current } = order <= 0 ? left : right;
    const node = count++;
    parents[node] = depth === 0 ? NO_STACK : path[depth - 1];
    nodeFunctions[node] = current;
    depths[node] = depth;
    path[depth] = node;
    if (order <= 0) left.placeAt(node);
    if (order >= 0) right.placeAt(node);
  }
  return {
    metric: chosen,
    functions: functions.frames,
    parent: parents.subarray(0, count),
    function: nodeFunctions.subarray(0, count),
    depth: depths.subarray(0, count),
    before: left.side(count),
    after: right.side(count),
  };
}
