import { sumOf } from '@ljprof/base';
import { inputsOf } from '../../model/inputs';
import { metricInfo } from '../../model/metrics';
import type { Metric, Profile } from '../../model/profile';
import { commonInterval, weighSamples } from '../../transform/merge/weigh-samples';
import { cannotMeasure } from '../leaks';
import { totalsOf } from '../tree/call-tree';
import { alignNames } from './align/align-names';
import { buildDiffTree, commonMetric, type DiffSide, type DiffTree } from './diff-tree';
import { lumpSizes } from './lumps';
import { evidenceNeeded, type Pair, shareEvidence, shareGrowth, unevenness } from './noise';
import { type Rate, ratesOf } from './rates';

export interface DiffOptions {
  /** The metric to compare; by default `samples` or `alloc_space`. */
  readonly metric?: Metric;
  /** Compare amounts, for two runs that did the same work. By default, shares are compared, except of heap snapshots. */
  readonly absolute?: boolean;
}

export type Side = 'before' | 'after';

/** Two profiles side by side. The table of a diff and its pictures are all made from this. */
export interface Comparison extends DiffTree, Pick<Profile, 'metrics'> {
  /** Whether amounts are compared, rather than shares. */
  readonly absolute: boolean;
  /** The sides that could not measure the metric. With any, no change counts. */
  readonly inconclusive: readonly Side[];
  /** The change in the whole, as far as both sides know their time and their requests. */
  readonly rates: readonly Rate[];
  /** Both sides' values, each times the size of the blocks that it came in: its room for chance. */
  readonly spread: DiffSide;
  /** Whether a change is within chance, or too small to matter. `lump` is the value's `spread` for each unit of it. */
  isNoise(value: Pair, lump: number): boolean;
}

/** A change in a share of less than a tenth of a point is too small to matter, however certain. */
const LEAST_GROWTH = 0.001;

/** The filters that keep samples by what they hit. */
const CHOOSING_FILTERS = ['focus', 'ignore', 'state'];

const eachSide = (valueOf: (side: Side) => number): Pair => ({
  before: valueOf('before'),
  after: valueOf('after'),
});

/** How many of a profile's samples one that was really taken may count for. */
function sampleWeight(profile: Profile): number {
  const intervals = inputsOf(profile).flatMap(({ interval }) => interval ?? []);
  const { interval = intervals.reduce((a, b) => Math.min(a, b), Infinity) } = profile;
  return intervals.reduce((most, each) => Math.max(most, each / interval), 1);
}

/** Chance picks what a sample hits, but a timer sets how many there are: their sum is right to within one. */
function hasAllSamples({ filters = [] }: Profile): boolean {
  return !filters.some(({ option }) => CHOOSING_FILTERS.includes(option));
}

function spreadOf(tree: DiffTree, lumps: readonly number[]): DiffSide {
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

function countLumps(tree: DiffTree, { self }: DiffSide, lumps: readonly number[]): number {
  let count = 0;
  for (let node = 0; node < self.length; node++) count += self[node] / lumps[tree.function[node]];
  return count;
}

export function compareProfiles(
  earlier: Profile,
  later: Profile,
  { metric: wanted, absolute: wantsAmounts = false }: DiffOptions = {},
): Comparison {
  const metric = commonMetric(earlier, later, wanted);
  // What one holder gains takes nothing from another, so shares of a heap would mislead.
  const absolute = wantsAmounts || metricInfo(later, metric).subject === 'holder';
  const interval = absolute ? commonInterval(earlier, later) : undefined;
  const weighed = (side: Profile): Profile => (interval ? weighSamples(side, interval) : side);
  const sides = alignNames(weighed(earlier), weighed(later));
  const tree = buildDiffTree(sides.before, sides.after, metric);
  const lumps = tree.functions.map(lumpSizes(sides.before, sides.after, metric));
  const isSampled = [earlier, later].some((side) => metricInfo(side, metric).step);
  const spread = spreadOf(tree, lumps);
  const inconclusive = (['before', 'after'] as const).filter((side) =>
    cannotMeasure(sides[side], metric),
  );
  const needed = evidenceNeeded(countFunctionsWith(tree, spread.self));

  // Chance works on the samples that were taken, and not on what they count for.
  const weight = eachSide((side) => sampleWeight(sides[side]));
  const taken = (value: Pair): Pair => eachSide((side) => value[side] / weight[side]);
  const whole = eachSide((side) => tree[side].sum);
  const wholeLumps = eachSide((side) => countLumps(tree, tree[side], lumps));

  function evidenceOfShare(value: Pair, lump: number): number {
    const growth = shareGrowth(value, whole);
    if (!(Math.abs(growth) >= LEAST_GROWTH)) return 0;
    const pooled = value.before + value.after;
    const rest = whole.before + whole.after - pooled;
    const otherLump = rest > 0 ? Math.max(1, (spread.sum - lump * pooled) / rest) : 1;
    const evidence = shareEvidence(taken(value), taken(whole), lump, otherLump);
    if (otherLump <= lump) return evidence;
    // One large table elsewhere leaves every share of the bytes to chance. Counted in lumps it is
    // one among many, and a site that changed among those has evidence of its own.
    const ownLumps = eachSide((side) => Math.min(value[side] / lump, wholeLumps[side]));
    const isSameWay = growth * shareGrowth(ownLumps, wholeLumps) > 0;
    return Math.max(evidence, isSameWay ? shareEvidence(ownLumps, wholeLumps) : 0);
  }

  function evidence(value: Pair, lump: number): number {
    if (inconclusive.length > 0 || value.before + value.after === 0) return 0;
    if (!absolute) return evidenceOfShare(value, lump);
    if (isSampled) return unevenness(taken(value), taken({ before: 1, after: 1 })) / lump;
    // memprof records every block, so the same work gives the same amounts, and any change is real.
    return value.before === value.after ? 0 : Infinity;
  }

  const rates = ratesOf(sides, metric, whole, (exposure) => {
    const expected = eachSide((side) => exposure[side] / (sides[side].interval ?? 1));
    if (metric === 'samples' && Object.values(sides).every(hasAllSamples)) {
      const rate = eachSide((side) => whole[side] / expected[side]);
      const step = eachSide(
        (side) => (weight[side] * inputsOf(sides[side]).length) / expected[side],
      );
      return Math.abs(rate.after - rate.before) <= step.before + step.after;
    }
    const lump = spread.sum / (whole.before + whole.after);
    return unevenness(taken(whole), taken(expected)) / lump <= evidenceNeeded(1);
  });
  return {
    ...tree,
    metrics: later.metrics,
    absolute,
    inconclusive,
    rates,
    spread,
    isNoise: (value, lump) => !(evidence(value, lump) > needed),
  };
}
