import { millisecondsIn } from '@ljprof/base';
import {
  amountsOf,
  isOrdered,
  type Metric,
  metricInfo,
  type Order,
  placeStacks,
  positionAt,
  type Profile,
  valuesOf,
} from '@ljprof/profile';
import type { WriterOptions } from '../../writer';
import { intervalOf } from '../interval';

interface TimelineScale {
  /** Whether the amounts are samples or milliseconds. */
  readonly isTime: boolean;
  /** The length of one unit of an amount: a sample's interval, or 1. */
  readonly unitLength: number;
}

/** One metric along the recording's axis, for the tools that draw samples along one. */
export interface Timeline extends TimelineScale {
  /** An index into `Profile.rows`, for each entry. */
  readonly row: Int32Array;
  /** Never 0. */
  readonly amount: Float64Array;
  /** In milliseconds for time, and else in bytes, as are `from`, `to` and `resolution`. */
  readonly position: Float64Array;
  readonly from: number;
  readonly to: number;
  /** The length of the slices that entries share, or 0. */
  readonly resolution: number;
  /** Without one, the entries are sorted by stack. */
  readonly axis?: Order['axis'];
}

/** The profile's order, if it tells when this metric's values arose, one after another. */
export function orderOf(profile: Profile, metric: Metric): Order | undefined {
  const { order } = profile;
  return order && isOrdered(order, metric) && !metricInfo(profile, metric).overlaps
    ? order
    : undefined;
}

/** Rows follow the call tree, which makes a chart over time a flame graph. */
function sortedByStack(
  profile: Profile,
  metric: Metric,
  values: Float64Array,
  { isTime, unitLength }: TimelineScale,
): Timeline {
  const { nodeOfStack } = placeStacks(profile, metric);
  const nodeOfRow = profile.rows.stack.map((stack) => nodeOfStack[stack]);
  const row = Int32Array.from(values.keys())
    .filter((each) => values[each] > 0)
    .sort((a, b) => nodeOfRow[a] - nodeOfRow[b]);
  const amount = Float64Array.from(row, (each) => values[each]);
  let sum = 0;
  const position = amount.map((value) => ((sum += value) - value) * unitLength);
  const to = sum * unitLength;
  return { row, amount, position, from: 0, to, resolution: 0, isTime, unitLength };
}

function selectEntries(timeline: Timeline, isKept: (entry: number) => boolean): Timeline {
  const { row, amount, position } = timeline;
  const kept = row.map((_, entry) => entry).filter(isKept);
  if (kept.length === row.length) return timeline;
  const pick = (column: Float64Array): Float64Array =>
    new Float64Array(kept.length).map((_, at) => column[kept[at]]);
  return {
    ...timeline,
    row: kept.map((entry) => row[entry]),
    amount: pick(amount),
    position: pick(position),
  };
}

function inOrder(
  order: Order,
  amount: Float64Array,
  { isTime, unitLength }: TimelineScale,
): Timeline {
  const scale = order.axis === 'samples' ? unitLength : 1;
  // A range may end between two samples, and then has all of the earlier one.
  const place = (end: number): number => (order.axis === 'clock' ? end : Math.ceil(end)) * scale;
  const timeline = {
    row: order.row,
    amount,
    position: amount.map((_, entry) => positionAt(order, entry) * scale),
    from: place(order.from),
    to: place(order.to),
    resolution: order.resolution * scale,
    axis: order.axis,
    isTime,
    unitLength,
  };
  return selectEntries(timeline, (entry) => amount[entry] > 0);
}

export function timelineOf(profile: Profile, metric: Metric, options: WriterOptions): Timeline {
  const order = orderOf(profile, metric);
  const { unit } = metricInfo(profile, metric);
  const milliseconds = millisecondsIn(unit);
  const scale =
    unit === 'samples'
      ? { isTime: true, unitLength: intervalOf(profile, options) }
      : { isTime: milliseconds !== undefined, unitLength: 1 };
  const given = order ? amountsOf(order, metric) : valuesOf(profile, metric);
  const amounts = milliseconds ? given.map((value) => value * milliseconds) : given;
  return order ? inOrder(order, amounts, scale) : sortedByStack(profile, metric, amounts, scale);
}

/** Servers that were recorded together ran side by side, so each gets a timeline. One alone gets none. */
export function byInstance({ rows }: Profile, timeline: Timeline): [string, Timeline][] {
  const { instance = [] } = rows;
  const names = [...new Set(instance)].sort();
  if (timeline.axis !== 'clock' || names.length < 2) return [];
  return names.map((name) => [
    name,
    selectEntries(timeline, (entry) => instance[timeline.row[entry]] === name),
  ]);
}

/**
 * Cuts heavy entries into pieces at the same position. Each piece is of one unit if the total is
 * within `budget`, and otherwise they are heavier, so that at most `budget` are added.
 */
export function inPieces(timeline: Timeline, budget: number): Timeline {
  const total = timeline.amount.reduce((sum, value) => sum + value, 0);
  const full = Math.max(1, Math.ceil(total / budget));
  const length = timeline.amount.reduce((count, value) => count + Math.ceil(value / full), 0);
  if (length === timeline.row.length) return timeline;
  const row = new Int32Array(length);
  const amount = new Float64Array(length);
  const position = new Float64Array(length);
  for (let entry = 0, piece = 0; piece < length; entry++) {
    for (let left = timeline.amount[entry]; left > 0; left -= full, piece++) {
      row[piece] = timeline.row[entry];
      amount[piece] = Math.min(left, full);
      position[piece] = timeline.position[entry];
    }
  }
  return { ...timeline, row, amount, position };
}
