import { METRICS, sumOf } from '../../model/metrics';
import type { Metric, Profile } from '../../model/profile';
import { isConclusive } from '../leaks';
import { totalsOf } from '../tree/call-tree';
import { buildDiffTree, type DiffSide, type DiffTree } from './diff-tree';
import { lumpSizes } from './lumps';
import { amountEvidence, evidenceNeeded, type Pair, shareEvidence } from './noise';

/** What `diffProfiles` compares. */
export interface DiffOptions {
  /** The metric to compare; by default `samples` or `alloc_space`. */
  readonly metric?: Metric;
  /** Compare amounts, for two runs that did the same work. By default, shares are compared. */
  readonly absolute?: boolean;
}

/** One of the two profiles of a diff. */
export type Side = 'before' | 'after';

/** Two profiles side by side. The table of a diff and its pictures are all made from this. */
export interface Comparison extends DiffTree {
  /** Whether amounts are compared, rather than shares. */
  readonly absolute: boolean;
  /** The sides that could not measure the metric. With any, no change counts. */
  readonly inconclusive: readonly Side[];
  /** Both sides' values, each times the size of the blocks that it came in: its room for chance. */
  readonly spread: DiffSide;
  /** Whether chance can explain a change. `lump` is the value's `spread` for each unit of it. */
  isNoise(value: Pair, lump: number): boolean;
}

/** Whether a profile's values of a metric may be missing, rather than 0. */
export function cannotMeasure(profile: Profile, metric: Metric): boolean {
  return metric.startsWith('survived_') && !isConclusive(profile);
}

function spreadOf(tree: DiffTree, profiles: readonly Profile[]): DiffSide {
  const lumps = tree.functions.map(lumpSizes(profiles, tree.metric));
  const self = new Float64Array(tree.function.length);
  for (let node = 0; node < self.length; node++)
    self[node] = (tree.after.self[node] + tree.before.self[node]) * lumps[tree.function[node]];
  return { self, total: totalsOf(tree.parent, self), sum: sumOf(self) };
}

function countFunctionsWith(tree: DiffTree, self: Float64Array): number {
  const hasAny = new Float64Array(tree.functions.length);
  for (let node = 0; node < self.length; node++)
    if (self[node] > 0) hasAny[tree.function[node]] = 1;
  return sumOf(hasAny);
}

export function compareProfiles(
  before: Profile,
  after: Profile,
  { metric, absolute = false }: DiffOptions = {},
): Comparison {
  const tree = buildDiffTree(before, after, metric);
  const spread = spreadOf(tree, [before, after]);
  const whole = { before: tree.before.sum, after: tree.after.sum };
  const inconclusive = (['before', 'after'] as const).filter((side) =>
    cannotMeasure({ before, after }[side], tree.metric),
  );
  const needed = evidenceNeeded(countFunctionsWith(tree, spread.self));

  function evidence(value: Pair, lump: number): number {
    if (inconclusive.length > 0 || value.before + value.after === 0) return 0;
    if (absolute && METRICS[tree.metric].kind === 'cpu') return amountEvidence(value);
    // memprof records every block, so the same work gives the same amounts, and any change is real.
    if (absolute) return value.before === value.after ? 0 : Infinity;
    const pooled = value.before + value.after;
    const rest = whole.before + whole.after - pooled;
    const otherLump = rest > 0 ? Math.max(1, (spread.sum - lump * pooled) / rest) : 1;
    return shareEvidence(value, whole, lump, otherLump);
  }
  return {
    ...tree,
    absolute,
    inconclusive,
    spread,
    isNoise: (value, lump) => !(evidence(value, lump) > needed),
  };
}
