import type { Order, Profile } from '../../model/profile';

/** The position up to which an entry of a CPU profile lasts. A range that ends there holds it. */
export function endOfEntry({ interval = 1 }: Profile, order: Order, entry: number): number {
  const { axis, position, resolution } = order;
  const samples = (order.values.samples as Float64Array)[entry];
  const end = position[entry] + (resolution || samples * (axis === 'clock' ? interval : 1));
  const next = position[entry + 1] > position[entry] ? position[entry + 1] : Infinity;
  return Math.min(end, next, order.to);
}
