import { pick } from '../../model/columns';
import { groupFunctions } from '../../model/functions';
import { totalOf, valuesOf } from '../../model/metrics';
import type { Frame, Metric, Profile } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';
import { type FunctionStacks, linkChildren, mergeByFunction } from './function-stacks';
import { sumByFunction, type Sums, type TreeShape } from './function-sums';

/**
 * One metric of a profile by function, as a flame graph shows it. Nodes are in depth-first order,
 * with siblings sorted by name, and none has a total of 0.
 */
export interface CallTree extends TreeShape, Sums {
  /** The total of all roots. */
  readonly sum: number;
}

/** What one function or site counts for. */
export interface FunctionTotal {
  /** One of the frames that have this function's kind and name. */
  readonly frame: Frame;
  /** The value of the stacks that end in it. */
  readonly self: number;
  /** A stack counts once, however often the function recurs in it. */
  readonly total: number;
}

export function buildCallTree(profile: Profile, metric?: Metric): CallTree {
  return placeStacks(profile, metric).tree;
}

/** The call tree, and the node of each stack, which is -1 where it has no value. */
export function placeStacks(
  profile: Profile,
  metric?: Metric,
): { tree: CallTree; nodeOfStack: Int32Array } {
  const functions = groupFunctions(profile.frames);
  const nodes = mergeByFunction(profile.stacks, functions);
  const { parent, frame } = nodes;
  const self = selfValues(profile, metric, nodes);
  const total = totalsOf(parent, self);
  const order = depthFirstOrder(parent, sortByRank(frame, total, functions.frames.length));
  const position = new Int32Array(parent.length).fill(NO_STACK);
  const tree = {
    functions: functions.frames,
    parent: new Int32Array(order.length),
    function: new Int32Array(order.length),
    depth: new Int32Array(order.length),
    self: new Float64Array(order.length),
    total: new Float64Array(order.length),
    sum: totalOf(profile, metric),
  };
  for (let index = 0; index < order.length; index++) {
    const node = order[index];
    const isRoot = parent[node] === NO_STACK;
    position[node] = index;
    tree.parent[index] = isRoot ? NO_STACK : position[parent[node]];
    tree.depth[index] = isRoot ? 0 : tree.depth[tree.parent[index]] + 1;
    tree.function[index] = frame[node];
    tree.self[index] = self[node];
    tree.total[index] = total[node];
  }
  return { tree, nodeOfStack: pick(position, nodes.nodeOfStack) };
}

function selfValues(
  profile: Profile,
  metric: Metric | undefined,
  { parent, nodeOfStack }: FunctionStacks,
): Float64Array {
  const values = valuesOf(profile, metric);
  const self = new Float64Array(parent.length);
  for (let row = 0; row < values.length; row++)
    self[nodeOfStack[profile.rows.stack[row]]] += values[row];
  return self;
}

/** Each node's own value with those of its descendants, which must come after it. */
export function totalsOf(parent: Int32Array, self: Float64Array): Float64Array {
  const total = self.slice();
  for (let node = parent.length - 1; node >= 0; node--) {
    if (parent[node] !== NO_STACK) total[parent[node]] += total[node];
  }
  return total;
}

/** The nodes that have a total. Ranks are small, so they are counted and not compared. */
function sortByRank(rank: Int32Array, total: Float64Array, rankCount: number): Int32Array {
  const starts = new Int32Array(rankCount + 1);
  for (let node = 0; node < rank.length; node++) if (total[node] > 0) starts[rank[node] + 1]++;
  for (let each = 1; each < starts.length; each++) starts[each] += starts[each - 1];
  const sorted = new Int32Array(starts[starts.length - 1]);
  for (let node = 0; node < rank.length; node++)
    if (total[node] > 0) sorted[starts[rank[node]]++] = node;
  return sorted;
}

/** The same nodes, each before its children. Siblings keep their order. */
function depthFirstOrder(parent: Int32Array, nodes: Int32Array): Int32Array {
  const { firstChild, nextSibling } = linkChildren(parent, nodes);
  const order = new Int32Array(nodes.length);
  for (let node = firstChild[0], count = 0; node !== NO_STACK; count++) {
    order[count] = node;
    let next = firstChild[node + 1];
    for (let at = node; next === NO_STACK && at !== NO_STACK; at = parent[at])
      next = nextSibling[at];
    node = next;
  }
  return order;
}

/** Each function that has a total, in the order of their names. */
export function functionTotals(tree: CallTree): FunctionTotal[] {
  const { self, total } = sumByFunction(tree, tree);
  const totals: FunctionTotal[] = [];
  tree.functions.forEach((frame, index) => {
    if (total[index] > 0) totals.push({ frame, self: self[index], total: total[index] });
  });
  return totals;
}

/** Each function or allocation site that has a value, by self value, largest first. */
export function topFunctions(profile: Profile, metric?: Metric): FunctionTotal[] {
  return functionTotals(buildCallTree(profile, metric))
    .filter(({ frame }) => frame.kind !== 'group')
    .sort((a, b) => b.self - a.self || b.total - a.total);
}

/** The index after each node's last descendant. */
export function subtreeEnds({ parent }: Pick<CallTree, 'parent'>): Int32Array {
  const ends = new Int32Array(parent.length);
  for (let node = parent.length - 1; node >= 0; node--) {
    ends[node] ||= node + 1;
    if (parent[node] >= 0) ends[parent[node]] ||= ends[node];
  }
  return ends;
}
