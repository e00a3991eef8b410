import { amountsOf, positionAt } from '../../model/order';
import type { Order, Profile } from '../../model/profile';

/** Each row's entries, scaled so that they add up to its new samples. */
function weighOrder(order: Order, old: Float64Array, weighed: Float64Array): Order {
  const seen = new Float64Array(old.length);
  const due = (row: number): number => Math.round((seen[row] * weighed[row]) / (old[row] || 1));
  const samples = amountsOf(order).map((count, entry) => {
    const row = order.row[entry];
    const given = due(row);
    seen[row] += count;
    return due(row) - given;
  });
  const position = samples.map((_, entry) => positionAt(order, entry));
  return { ...order, position, values: { ...order.values, samples } };
}

/**
 * A profile whose samples are counted in a shorter `interval`: one of 50 ms becomes five of 10 ms.
 * Counts stay whole, and what rounding takes from one row goes to the next. A profile that does not
 * know its interval stays as it is.
 */
export function weighSamples<Weighed extends Profile>(profile: Weighed, interval: number): Weighed {
  const { rows, values, order, interval: own = interval } = profile;
  if (!values.samples || own === interval) return profile;
  let seen = 0;
  const due = (): number => Math.round((seen * own) / interval);
  const samples = values.samples.map((count) => {
    const given = due();
    seen += count;
    return due() - given;
  });
  return {
    ...profile,
    ...(rows.squaredTicks && {
      rows: { ...rows, squaredTicks: rows.squaredTicks.map((sum) => (sum * own) / interval) },
    }),
    values: { ...values, samples },
    interval,
    ...(order && { order: weighOrder(order, values.samples, samples) }),
  };
}

/** The milliseconds in which both sides' samples are counted when amounts are compared. */
export function commonInterval(before: Profile, after: Profile): number | undefined {
  return before.interval && after.interval && Math.min(before.interval, after.interval);
}
