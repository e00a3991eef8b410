import type { Unit } from '@ljprof/base';
import {
  buildCallTree,
  buildDiffTree,
  type CallTree,
  chooseMetric,
  type DiffSide,
  evidenceNeeded,
  type Frame,
  lumpSizes,
  type Metric,
  METRICS,
  type Profile,
  subtreeEnds,
  totalsOf,
} from '@ljprof/profile';
import type { WriterOptions } from '../options';

/** What a flame graph is drawn from: one metric of a profile, or of two that are compared. */
export interface Graph {
  readonly metric: Metric;
  readonly unit: Unit;
  readonly tree: Omit<CallTree, keyof DiffSide>;
  /** The node that follows each node's subtree. */
  readonly end: Int32Array;
  readonly after: DiffSide;
  /** Only in a comparison. */
  readonly before?: Baseline;
  /** The functions where much of the value arises, hottest first, with that value. */
  readonly heat: ReadonlyMap<Frame, number>;
}

export interface Baseline extends DiffSide {
  /** Whether amounts are compared, rather than shares. */
  readonly absolute: boolean;
  /** Both sides' values, each times the size of the blocks that it came in: its room for chance. */
  readonly spread: DiffSide;
  readonly evidenceNeeded: number;
}

/** The figures of a box or a function. Those of the baseline are 0 if there is none. */
export interface Amounts {
  self: number;
  total: number;
  selfBefore: number;
  totalBefore: number;
  /** Of the totals; see `Baseline.spread`. */
  spread: number;
}

/** The share of the whole below which a function is left out of `heat`. */
const LEAST_HEAT = 0.002;

export function noAmounts(): Amounts {
  return { self: 0, total: 0, selfBefore: 0, totalBefore: 0, spread: 0 };
}

export function addSelf(amounts: Amounts, { after, before }: Graph, node: number): void {
  amounts.self += after.self[node];
  amounts.selfBefore += before ? before.self[node] : 0;
}

/** Adds the node's total, or else its self value, to the totals. */
export function addTotal(
  amounts: Amounts,
  { after, before }: Graph,
  node: number,
  column: 'self' | 'total' = 'total',
): void {
  amounts.total += after[column][node];
  if (!before) return;
  amounts.totalBefore += before[column][node];
  amounts.spread += before.spread[column][node];
}

/** In a comparison a box is as wide as both its sides together, so that what vanished has a place. */
export function widthOf({ after, before }: Graph, { total, totalBefore }: Amounts): number {
  if (!before || before.absolute || before.sum === 0 || after.sum === 0) return total + totalBefore;
  return total + totalBefore * (after.sum / before.sum);
}

/** The function that answers for a node's self value: a trace's is the Lua function that runs it. */
export function ownerOf(
  { functions, function: functionOf, parent }: Graph['tree'],
  node: number,
): number {
  const own = functionOf[node];
  if (functions[own].kind !== 'trace') return own;
  const caller = functionOf[parent[node]];
  return functions[caller]?.kind === 'lua' ? caller : own;
}

/** Self values, with each trace's counted for its owner too. */
function heatOf(tree: CallTree): Map<Frame, number> {
  const { functions } = tree;
  const own = new Float64Array(functions.length);
  for (let node = 0; node < tree.function.length; node++) {
    own[tree.function[node]] += tree.self[node];
    const owner = ownerOf(tree, node);
    if (owner !== tree.function[node]) own[owner] += tree.self[node];
  }
  const warm: number[] = [];
  for (let index = 0; index < own.length; index++) {
    if (own[index] > LEAST_HEAT * tree.sum) warm.push(index);
  }
  warm.sort((a, b) => own[b] - own[a]);
  return new Map(warm.map((index) => [functions[index], own[index]]));
}

function buildComparison(after: Profile, before: Profile, options: WriterOptions): Graph {
  const tree = buildDiffTree(before, after, options.metric);
  const { metric, parent } = tree;
  const lumps = tree.functions.map(lumpSizes([before, after], metric));
  const self = new Float64Array(parent.length);
  const isLeaf = new Uint8Array(tree.functions.length);
  let sum = 0;
  for (let node = 0; node < parent.length; node++) {
    self[node] = (tree.after.self[node] + tree.before.self[node]) * lumps[tree.function[node]];
    sum += self[node];
    if (self[node] > 0) isLeaf[tree.function[node]] = 1;
  }
  const total = totalsOf(parent, self);
  return {
    metric,
    unit: METRICS[metric].unit,
    tree,
    end: subtreeEnds({ ...tree, ...tree.after }),
    after: tree.after,
    before: {
      ...tree.before,
      absolute: options.absolute ?? false,
      spread: { self, total, sum },
      evidenceNeeded: evidenceNeeded(isLeaf.filter(Boolean).length),
    },
    heat: new Map(),
  };
}

export function buildGraph(profile: Profile, options: WriterOptions): Graph {
  if (options.baseline) return buildComparison(profile, options.baseline, options);
  const metric = chooseMetric(profile, options.metric);
  const tree = buildCallTree(profile, metric);
  const { unit } = METRICS[metric];
  return { metric, unit, tree, end: subtreeEnds(tree), after: tree, heat: heatOf(tree) };
}
