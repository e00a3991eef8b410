import { compareText } from '../../model/functions';
import { inputsOf } from '../../model/inputs';
import type { FrameKind, Metric, Profile } from '../../model/profile';
import { gatherAtHolders } from '../holders/holders';
import { sumByFunction } from '../tree/function-sums';
import { type Comparison, compareProfiles, type DiffOptions, type Side } from './comparison';
import type { Rate } from './rates';

/** One function or site. Its values are shares from 0 to 1, or amounts in an absolute diff. */
export interface Change {
  /** As AFTER names it, if both sides have it. */
  readonly name: string;
  readonly kind: FrameKind;
  /** Its self value in the earlier profile. */
  readonly before: number;
  /** Its self value in the later one. */
  readonly after: number;
  /** Its value together with all that it calls. 0 means that it appeared. */
  readonly totalBefore: number;
  /** The same in the later profile. 0 means that it vanished. */
  readonly totalAfter: number;
  /** Whether the difference between `before` and `after` is within chance, or too small to matter. */
  readonly noise: boolean;
  /** What a holder has in the later heap snapshot, and where its variable is. */
  readonly holds?: string;
  /** How many entries its tables have gained. Numbers may fill a table for long before it takes more bytes. */
  readonly newEntries?: number;
}

/** What changed between two profiles. */
export interface ProfileDiff {
  readonly metric: Metric;
  /** As in a `Profile`: the metrics that the later side brings itself. */
  readonly metrics?: Profile['metrics'];
  /** Whether the changes hold amounts rather than shares. */
  readonly absolute: boolean;
  /** The amount in the whole of the earlier profile. */
  readonly sumBefore: number;
  /** The amount in the whole of the later one. */
  readonly sumAfter: number;
  /** The whole for each second and for each request, where both sides are recordings that know them. */
  readonly rates?: readonly Rate[];
  /** Every function of either side, by the growth of its self value, greatest first. */
  readonly changes: readonly Change[];
  /**
   * The sides that are too short to tell a leak from garbage, if the metric is `survived_*` and
   * there are any. Their values are then not measurements, and every change counts as noise.
   */
  readonly inconclusive?: readonly Side[];
}

function byGrowth(a: Change, b: Change): number {
  return (
    b.after - b.before - (a.after - a.before) ||
    b.totalAfter - b.totalBefore - (a.totalAfter - a.totalBefore) ||
    compareText(a.name, b.name) ||
    compareText(a.kind, b.kind)
  );
}

function withContents(changes: readonly Change[], ...sides: Profile[]): Change[] {
  // In a sum of snapshots, a frame speaks for only one of them.
  const [earlier, later] = sides.map(
    (side) =>
      new Map(inputsOf(side).length > 1 ? [] : side.frames.map((frame) => [frame.name, frame])),
  );
  return changes.map((change) => {
    const { holds, heldAt, entries = 0 } = later.get(change.name) ?? {};
    const newEntries = entries - (earlier.get(change.name)?.entries ?? entries);
    return {
      ...change,
      ...(holds && { holds: heldAt ? `${holds} (${heldAt})` : holds }),
      ...(newEntries > 0 && { newEntries }),
    };
  });
}

/** What changed between two profiles of one kind, function by function. */
export function diffProfiles(
  before: Profile,
  after: Profile,
  options: DiffOptions = {},
): ProfileDiff {
  const sides = after.kind === 'heap' ? gatherAtHolders(before, after) : ([before, after] as const);
  const diff = listChanges(compareProfiles(...sides, options));
  return after.kind === 'heap'
    ? { ...diff, changes: withContents(diff.changes, before, after) }
    : diff;
}

export function listChanges(comparison: Comparison): ProfileDiff {
  const { metric, metrics, absolute, inconclusive, rates, functions } = comparison;
  const [before, after, spread] = [comparison.before, comparison.after, comparison.spread].map(
    (nodes) => sumByFunction(comparison, nodes),
  );
  const [sumBefore, sumAfter] = [comparison.before.sum, comparison.after.sum];
  const scaled = (value: number, sum: number): number => (absolute ? value : value / (sum || 1));
  const changes = functions.flatMap(({ name, kind }, at): Change | [] => {
    const self = { before: before.self[at], after: after.self[at] };
    const pooled = self.before + self.after;
    if ((kind === 'group' ? pooled : before.total[at] + after.total[at]) === 0) return [];
    return {
      name,
      kind,
      before: scaled(self.before, sumBefore),
      after: scaled(self.after, sumAfter),
      totalBefore: scaled(before.total[at], sumBefore),
      totalAfter: scaled(after.total[at], sumAfter),
      noise: comparison.isNoise(self, spread.self[at] / pooled),
    };
  });
  changes.sort(byGrowth);
  const diff = {
    metric,
    ...(metrics && { metrics }),
    absolute,
    sumBefore,
    sumAfter,
    ...(rates.length > 0 && { rates }),
    changes,
  };
  return inconclusive.length > 0 ? { ...diff, inconclusive } : diff;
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
