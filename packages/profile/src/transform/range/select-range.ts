import { LjprofError } from '@ljprof/base';
import { AMOUNT_COLUMNS, mapValues, pick, pickRows } from '../../model/columns';
import { inputsOf } from '../../model/inputs';
import { valuesOf } from '../../model/metrics';
import { positionAt } from '../../model/order';
import type { Order, Profile } from '../../model/profile';
import { findingsInRange } from './range-findings';

/** Why a profile that was read with its order has none. */
export function whyNoOrder(profile: Profile): string {
  const inputs = inputsOf(profile);
  if (inputs.length > 1 || profile.dumps.some(({ recordings }) => recordings > 1)) {
    return 'a merge of recordings that share no clock has no time axis';
  }
  if (inputs[0]?.format === 'pprof') return 'a pprof file has no time axis';
  return inputs[0]?.format === 'dump' || inputs[0]?.format === 'recording'
    ? 'this profile was read without its order'
    : 'folded text has no time axis';
}

export function orderOf(profile: Profile): Order {
  if (profile.order) return profile.order;
  throw new LjprofError('bad-option', `cannot take a range: ${whyNoOrder(profile)}`);
}

/** The first entry that is at or after a position. The recording's end comes after them all. */
export function entryAt(order: Order, wanted: number): number {
  let [low, high] = [0, order.row.length];
  if (wanted >= order.length) return high;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (positionAt(order, middle) < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** What starts at or after one position of a profile's axis, and before another. */
export function selectRange(profile: Profile, from: number, to: number): Profile {
  const order = orderOf(profile);
  const first = entryAt(order, from);
  const end = Math.max(first, entryAt(order, to));
  const oldRow = order.row.subarray(first, end);

  // First a mark on each row that has an entry in the range, and then its new index.
  const newRow = new Int32Array(profile.rows.stack.length);
  for (let entry = 0; entry < oldRow.length; entry++) newRow[oldRow[entry]] = 1;
  const room = new Int32Array(newRow.length);
  let count = 0;
  for (let old = 0; old < newRow.length; old++) {
    if (newRow[old] === 0) continue;
    room[count] = old;
    newRow[old] = count++;
  }
  const kept = room.subarray(0, count);
  const row = pick(newRow, oldRow);

  const entries = order.values && mapValues(order.values, (column) => column.subarray(first, end));
  const sumByRow = (column?: Float64Array): Float64Array => {
    const sums = new Float64Array(count);
    for (let entry = 0; entry < row.length; entry++) sums[row[entry]] += column ? column[entry] : 1;
    return sums;
  };
  const values = entries ? mapValues(entries, sumByRow) : { samples: sumByRow() };
  const selected: Profile = {
    ...profile,
    rows: pickRows(profile.rows, kept),
    values,
    order: {
      ...order,
      from: Math.max(from, order.from),
      to: Math.min(to, order.to),
      row,
      ...(order.position && { position: order.position.subarray(first, end) }),
      ...(entries && { values: entries }),
    },
  };
  // The order does not hold these, so each keeps the share that its row does.
  for (const name of AMOUNT_COLUMNS) {
    const [part, whole] = [valuesOf(selected), valuesOf(profile)];
    selected.rows[name]?.forEach((amount, at, column) => {
      column[at] = Math.round((amount * part[at]) / (whole[kept[at]] || 1));
    });
  }
  const { leaks } = profile;
  return leaks ? { ...selected, leaks: findingsInRange(leaks, profile, selected) } : selected;
}
