import { groupFunctions } from './functions';
import { valuesOf } from './metrics';
import type { Frame, Metric, Profile } from './model';
import { NO_STACK, StackBuilder } from './stack-builder';

/**
 * One metric of a profile by function, as a flame graph shows it. Nodes are in depth-first order,
 * with siblings sorted by name, and none has a total of 0.
 */
export interface CallTree {
  readonly functions: readonly Frame[];
  /** -1 for a root. */
  readonly parent: Int32Array;
  /** An index into `functions`. */
  readonly function: Int32Array;
  /** 0 for a root. */
  readonly depth: Int32Array;
  readonly self: Float64Array;
  readonly total: Float64Array;
  /** The total of all roots. */
  readonly sum: number;
}

export interface FunctionTotal {
  readonly frame: Frame;
  readonly self: number;
  /** A stack counts once, however often the function recurs in it. */
  readonly total: number;
}

export function buildCallTree(profile: Profile, metric?: Metric): CallTree {
  const functions = groupFunctions(profile.frames);
  const builder = new StackBuilder();
  const nodeOfStack = new Int32Array(profile.stacks.parent.length);
  profile.stacks.parent.forEach((parent, stack) => {
    const parentNode = parent === NO_STACK ? NO_STACK : nodeOfStack[parent];
    nodeOfStack[stack] = builder.child(parentNode, functions.ofFrame[profile.stacks.frame[stack]]);
  });
  const { parent, frame } = builder.finish();

  const self = new Float64Array(parent.length);
  let sum = 0;
  valuesOf(profile, metric).forEach((value, row) => {
    self[nodeOfStack[profile.rows.stack[row]]] += value;
    sum += value;
  });
  const total = self.slice();
  for (let node = parent.length - 1; node >= 0; node--) {
    if (parent[node] !== NO_STACK) total[parent[node]] += total[node];
  }

  const order = depthFirstOrder(parent, frame, total);
  const position = new Int32Array(parent.length);
  const tree = {
    functions: functions.frames,
    parent: new Int32Array(order.length),
    function: new Int32Array(order.length),
    depth: new Int32Array(order.length),
    self: new Float64Array(order.length),
    total: new Float64Array(order.length),
    sum,
  };
  order.forEach((node, index) => {
    const isRoot = parent[node] === NO_STACK;
    position[node] = index;
    tree.parent[index] = isRoot ? NO_STACK : position[parent[node]];
    tree.depth[index] = isRoot ? 0 : tree.depth[tree.parent[index]] + 1;
    tree.function[index] = frame[node];
    tree.self[index] = self[node];
    tree.total[index] = total[node];
  });
  return tree;
}

/** The nodes that have a total. Ranks are small, so they are counted and not compared. */
function sortByRank(rank: Int32Array, total: Float64Array): Int32Array {
  const starts = new Int32Array(rank.reduce((most, each) => Math.max(most, each), 0) + 2);
  for (let node = 0; node < rank.length; node++) if (total[node] > 0) starts[rank[node] + 1]++;
  for (let each = 1; each < starts.length; each++) starts[each] += starts[each - 1];
  const sorted = new Int32Array(starts[starts.length - 1]);
  for (let node = 0; node < rank.length; node++)
    if (total[node] > 0) sorted[starts[rank[node]]++] = node;
  return sorted;
}

/** The nodes that have a total, each before its children, and siblings by ascending `rank`. */
function depthFirstOrder(parent: Int32Array, rank: Int32Array, total: Float64Array): Int32Array {
  const byDescendingRank = sortByRank(rank, total).reverse();
  // Shifted by one, so that the roots are the children of slot 0.
  const firstChild = new Int32Array(parent.length + 1).fill(NO_STACK);
  const nextSibling = new Int32Array(parent.length);
  for (const node of byDescendingRank) {
    nextSibling[node] = firstChild[parent[node] + 1];
    firstChild[parent[node] + 1] = node;
  }

  const order = new Int32Array(byDescendingRank.length);
  const pending = [firstChild[0]];
  let count = 0;
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if (node === NO_STACK) continue;
    order[count++] = node;
    pending.push(nextSibling[node], firstChild[node + 1]);
  }
  return order;
}

/** Each function that has a total, in the order of their names. */
export function functionTotals(tree: CallTree): FunctionTotal[] {
  const self = new Float64Array(tree.functions.length);
  const total = new Float64Array(tree.functions.length);
  const timesOnPath = new Int32Array(tree.functions.length);
  const path: number[] = [];
  tree.function.forEach((current, node) => {
    while (path.length > tree.depth[node]) timesOnPath[path.pop() as number]--;
    path.push(current);
    self[current] += tree.self[node];
    if (timesOnPath[current]++ === 0) total[current] += tree.total[node];
  });
  return tree.functions
    .map((frame, index) => ({ frame, self: self[index], total: total[index] }))
    .filter((entry) => entry.total > 0);
}

/** Each function or allocation site that has a value, by self value, largest first. */
export function topFunctions(profile: Profile, metric?: Metric): FunctionTotal[] {
  return functionTotals(buildCallTree(profile, metric))
    .filter(({ frame }) => frame.kind !== 'group')
    .sort((a, b) => b.self - a.self || b.total - a.total);
}

/** The index after each node's last descendant. */
export function subtreeEnds({ parent }: Pick<CallTree, 'parent'>): Int32Array {
  const ends = parent.map((_, node) => node + 1);
  for (let node = parent.length - 1; node >= 0; node--) {
    if (parent[node] >= 0) ends[parent[node]] = Math.max(ends[parent[node]], ends[node]);
  }
  return ends;
}
