import { positionAt } from '../../model/order';
import type { Order, Profile } from '../../model/profile';

/** The position up to which an entry of a CPU profile lasts. A range that ends there holds it. */
export function endOfEntry({ interval = 1 }: Profile, order: Order, entry: number): number {
  const { axis, resolution, row } = order;
  const samples = order.values?.samples?.[entry] ?? 1;
  const start = positionAt(order, entry);
  const end = start + (resolution || samples * (axis === 'clock' ? interval : 1));
  const following = entry + 1 < row.length ? positionAt(order, entry + 1) : start;
  const next = following > start ? following : Infinity;
  return Math.min(end, next, order.to);
}
