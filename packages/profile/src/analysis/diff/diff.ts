import { compareText } from '../../model/functions';
import { METRICS } from '../../model/metrics';
import type { Frame, FrameKind, Metric, Profile } from '../../model/profile';
import { functionTotals } from '../tree/call-tree';
import { buildDiffTree, type DiffTree } from './diff-tree';
import { lumpSizes } from './lumps';
import { amountEvidence, evidenceNeeded, type Pair, shareEvidence } from './noise';

export interface DiffOptions {
  /** The metric to compare; by default `samples` or `alloc_space`. */
  readonly metric?: Metric;
  /** Compare amounts, for two runs that did the same work. By default, shares are compared. */
  readonly absolute?: boolean;
}

/** One function or site. Its values are shares from 0 to 1, or amounts in an absolute diff. */
export interface Change {
  readonly name: string;
  readonly kind: FrameKind;
  /** Its self value on each side. */
  readonly before: number;
  readonly after: number;
  /** Its value together with all that it calls. 0 before means it appeared; 0 after, it vanished. */
  readonly totalBefore: number;
  readonly totalAfter: number;
  /** Whether chance can explain the difference between `before` and `after`. */
  readonly noise: boolean;
}

export interface ProfileDiff {
  readonly metric: Metric;
  /** Whether the changes hold amounts rather than shares. */
  readonly absolute: boolean;
  /** The amount in the whole of each profile. */
  readonly sumBefore: number;
  readonly sumAfter: number;
  /** Every function of either side, by the growth of its self value, greatest first. */
  readonly changes: readonly Change[];
}

interface Amounts {
  readonly frame: Frame;
  readonly self: Pair;
  readonly total: Pair;
}

function amountsByFunction(tree: DiffTree): Amounts[] {
  const [before, after] = [tree.before, tree.after].map(
    (side) => new Map(functionTotals({ ...tree, ...side }).map((entry) => [entry.frame, entry])),
  );
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((frame) => ({
      frame,
      self: { before: before.get(frame)?.self ?? 0, after: after.get(frame)?.self ?? 0 },
      total: { before: before.get(frame)?.total ?? 0, after: after.get(frame)?.total ?? 0 },
    }))
    .filter(({ frame, self }) => frame.kind !== 'group' || pooled(self) > 0);
}

function pooled({ before, after }: Pair): number {
  return before + after;
}

type Evidence = (amounts: Amounts) => number;

/** memprof records every block, so the same work gives the same amounts, and any change is real. */
const exactEvidence: Evidence = ({ self }) => (self.before === self.after ? 0 : Infinity);

function evidenceOfShares(all: Amounts[], whole: Pair, lumpOf: (site: Frame) => number): Evidence {
  const squares = ({ frame, self }: Amounts): number => lumpOf(frame) * pooled(self);
  const allSquares = all.reduce((sum, amounts) => sum + squares(amounts), 0);
  return (amounts) => {
    const rest = pooled(whole) - pooled(amounts.self);
    const otherLump = rest > 0 ? Math.max(1, (allSquares - squares(amounts)) / rest) : 1;
    return shareEvidence(amounts.self, whole, lumpOf(amounts.frame), otherLump);
  };
}

function byGrowth(a: Change, b: Change): number {
  return (
    b.after - b.before - (a.after - a.before) ||
    b.totalAfter - b.totalBefore - (a.totalAfter - a.totalBefore) ||
    compareText(a.name, b.name) ||
    compareText(a.kind, b.kind)
  );
}

/** What changed between two profiles of one kind, function by function. */
export function diffProfiles(
  before: Profile,
  after: Profile,
  options: DiffOptions = {},
): ProfileDiff {
  const { absolute = false } = options;
  const tree = buildDiffTree(before, after, options.metric);
  const { metric } = tree;
  const whole = { before: tree.before.sum, after: tree.after.sum };
  const all = amountsByFunction(tree);

  let evidence: Evidence;
  if (!absolute) evidence = evidenceOfShares(all, whole, lumpSizes([before, after], metric));
  else if (METRICS[metric].kind === 'memory') evidence = exactEvidence;
  else evidence = ({ self }) => amountEvidence(self);
  const needed = evidenceNeeded(all.filter(({ self }) => pooled(self) > 0).length);

  const scaled = (value: Pair, side: keyof Pair): number =>
    absolute || whole[side] === 0 ? value[side] : value[side] / whole[side];
  const changes = all.map((amounts) => ({
    name: amounts.frame.name,
    kind: amounts.frame.kind,
    before: scaled(amounts.self, 'before'),
    after: scaled(amounts.self, 'after'),
    totalBefore: scaled(amounts.total, 'before'),
    totalAfter: scaled(amounts.total, 'after'),
    noise: evidence(amounts) <= needed,
  }));
  changes.sort(byGrowth);
  return { metric, absolute, sumBefore: whole.before, sumAfter: whole.after, changes };
}

/** So that 0.4 - 0.1 does not count as more than 30 points. */
const ROUNDING = 1e-9;

/**
 * The changes whose self value grew by more than `points`, noise or not. An amount's growth is
 * measured in percent of the whole of the earlier profile.
 */
export function changesAbove(diff: ProfileDiff, points: number): Change[] {
  const onePoint = (diff.absolute ? diff.sumBefore : 1) / 100;
  return diff.changes.filter(
    ({ before, after }) => after - before > (points + ROUNDING) * onePoint,
  );
}
