import { pick, ticksALook } from '../../../model/columns';
import { inputsOf } from '../../../model/inputs';
import type { Order, Profile } from '../../../model/profile';

/** The entries that are samples of CPU, without those that only other metrics have. */
export function sampledPart(order: Order): Order {
  const { row, position, values: { samples } = {} } = order;
  if (!samples?.includes(0) || !position) return order;
  const kept = row.map((_, entry) => entry).filter((entry) => samples[entry] > 0);
  return {
    ...order,
    row: pick(row, kept),
    position: pick(position, kept),
    values: { samples: pick(samples, kept) },
  };
}

/**
 * The same entries, each with the number of times that the thread was really seen. That is the evidence, whatever a
 * sample counts for because the sampler was late, or because it is summed with those of a shorter interval.
 */
export function observationsOf(profile: Profile, order: Order): Order {
  const samples = order.values?.samples;
  if (order.axis !== 'clock' || !samples) return order;
  if (order.resolution === 0) return { ...order, values: undefined };
  const { rows, values, interval = Infinity } = profile;
  const weight = Math.max(1, ...inputsOf(profile).map((input) => (input.interval ?? 0) / interval));
  const ticksOf = (row: number): number =>
    ticksALook(values.samples?.[row] ?? 0, rows.squaredTicks?.[row] ?? 0);
  const seen = samples.map((count, entry) =>
    Math.max(1, Math.round(count / weight / ticksOf(order.row[entry]))),
  );
  return { ...order, values: { samples: seen } };
}
