import {
  chosenInfo,
  commonInterval,
  compareProfiles,
  type Comparison,
  type DiffSide,
  ESTIMATED_CALLERS_FRAME,
  type Frame,
  groupFunctions,
  hasTraces,
  isFrame,
  type Metric,
  metricInfo,
  type MetricInfo,
  NO_STACK,
  ownerOf,
  placeStacks,
  type Profile,
  subtreeEnds,
  sumByOwner,
  totalsOf,
  type TreeShape,
  valuesOf,
} from '@ljprof/profile';
import type { WriterOptions } from '../options';
import type { AmountColumns } from './amounts';

/** What a flame graph is drawn from: one metric of a profile, or of two that are compared. */
export interface Graph extends AmountColumns, Pick<MetricInfo, 'label' | 'unit' | 'subject'> {
  readonly metric: Metric;
  /** Milliseconds for each sample, if values are to be shown as time. */
  readonly interval?: number;
  readonly tree: TreeShape;
  /** The node that follows each node's subtree. */
  readonly end: Int32Array;
  /** The node of each of the profile's stacks, or -1. A comparison has none. */
  readonly nodeOfStack?: Int32Array;
  readonly after: DiffSide;
  /** Only in a comparison. */
  readonly before?: Baseline;
  /** The functions where much of the value arises, hottest first, with that value. */
  readonly heat: ReadonlyMap<Frame, number>;
}

export interface Baseline extends DiffSide, Pick<Comparison, 'absolute' | 'spread'> {
  readonly comparison: Comparison;
}

/** The share of the whole below which a function is left out of `heat`. */
const LEAST_HEAT = 0.002;

/** In a comparison a box is as wide as both its sides together, so that what vanished has a place. */
export function widthOf({ after, before }: Graph, value: number, valueBefore: number): number {
  if (!before || before.absolute || before.sum === 0 || after.sum === 0) return value + valueBefore;
  return value + valueBefore * (after.sum / before.sum);
}

function heatOf(tree: TreeShape, { self, sum }: DiffSide): Map<Frame, number> {
  const own = sumByOwner(tree, self);
  const warm: number[] = [];
  for (let index = 0; index < own.length; index++) {
    if (own[index] > LEAST_HEAT * sum) warm.push(index);
  }
  warm.sort((a, b) => own[b] - own[a]);
  return new Map(warm.map((index) => [tree.functions[index], own[index]]));
}

/** By node, the self values of the traces that it answers for. */
function tracedOf(tree: TreeShape, self: Float64Array): Float64Array | undefined {
  if (!hasTraces(tree)) return undefined;
  let traced: Float64Array | undefined;
  for (let node = 0; node < self.length; node++) {
    if (self[node] === 0 || ownerOf(tree, node) === tree.function[node]) continue;
    (traced ??= new Float64Array(self.length))[tree.parent[node]] += self[node];
  }
  return traced;
}

/** By node, how much of its total it has only as an estimated caller. */
function estimatedOf(tree: TreeShape, total: Float64Array): Float64Array | undefined {
  const mark = tree.functions.findIndex((frame) => isFrame(frame, ESTIMATED_CALLERS_FRAME));
  if (mark < 0) return undefined;
  return totalsOf(
    tree.parent,
    total.map((value, node) => (tree.function[node] === mark ? value : 0)),
  );
}

/** The traces that start on one line are one function, which has all their numbers. */
function withTraceNumbers(tree: TreeShape, { frames }: Profile): TreeShape {
  const { ofFrame } = groupFunctions(frames);
  let functions: Frame[] | undefined;
  for (let frame = 0; frame < frames.length; frame++) {
    const { traceNumbers } = frames[frame];
    if (!traceNumbers || tree.functions[ofFrame[frame]] === frames[frame]) continue;
    const known = (functions ??= [...tree.functions])[ofFrame[frame]];
    const numbers = new Set([...(known.traceNumbers ?? []), ...traceNumbers]);
    functions[ofFrame[frame]] = { ...known, traceNumbers: [...numbers].sort((a, b) => a - b) };
  }
  return functions ? { ...tree, functions } : tree;
}

function columnsOf(
  tree: TreeShape,
  after: DiffSide,
): Pick<Graph, 'after' | 'traced' | 'estimated' | 'heat'> {
  return {
    after,
    traced: tracedOf(tree, after.self),
    estimated: estimatedOf(tree, after.total),
    heat: heatOf(tree, after),
  };
}

/** A trace has figures of its own here, as in the table of a diff. */
function comparisonGraph(after: Profile, before: Profile, options: WriterOptions): Graph {
  const comparison = compareProfiles(before, after, options);
  const { metric, absolute, spread } = comparison;
  const { label, unit, subject } = metricInfo(after, metric);
  return {
    metric,
    label,
    unit,
    subject,
    tree: comparison,
    end: subtreeEnds(comparison),
    after: comparison.after,
    before: { ...comparison.before, absolute, spread, comparison },
    estimated: estimatedOf(comparison, comparison.after.total),
    heat: new Map(),
  };
}

function plainGraph(profile: Profile, options: WriterOptions): Graph {
  const { name: metric, label, unit, subject } = chosenInfo(profile, options.metric);
  const placed = placeStacks(profile, metric);
  const tree = withTraceNumbers(placed.tree, profile);
  return {
    metric,
    label,
    unit,
    subject,
    tree,
    end: subtreeEnds(tree),
    nodeOfStack: placed.nodeOfStack,
    ...columnsOf(tree, placed.tree),
  };
}

/** The milliseconds that a sample stands for, if that is known and the same on both sides. */
export function intervalOf(
  profile: Profile,
  { interval, baseline, absolute }: WriterOptions,
): number | undefined {
  if (!profile.values.samples) return undefined;
  if (!baseline || baseline.interval === profile.interval) return interval ?? profile.interval;
  return (absolute ? commonInterval(baseline, profile) : undefined) ?? interval;
}

export function buildGraph(profile: Profile, options: WriterOptions): Graph {
  const { baseline, time } = options;
  const graph = baseline
    ? comparisonGraph(profile, baseline, options)
    : plainGraph(profile, options);
  return time && graph.unit === 'samples'
    ? { ...graph, interval: intervalOf(profile, options) }
    : graph;
}

/**
 * The graph of some of a profile's rows, such as `selectRange` gives. It keeps the whole's nodes,
 * though some are then empty, and so costs a small part of `buildGraph`.
 */
export function graphOfPart(whole: Graph, part: Profile): Graph {
  const { tree, nodeOfStack, metric } = whole;
  if (!nodeOfStack) throw new TypeError('a comparison has no parts');
  const values = valuesOf(part, metric);
  const self = new Float64Array(tree.parent.length);
  let sum = 0;
  for (let row = 0; row < values.length; row++) {
    const node = nodeOfStack[part.rows.stack[row]];
    if (node !== NO_STACK) self[node] += values[row];
    sum += values[row];
  }
  return { ...whole, ...columnsOf(tree, { self, total: totalsOf(tree.parent, self), sum }) };
}
