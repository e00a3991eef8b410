// A dump's order has only its `row`, at four bytes a sample. These stand in for the other columns.
import type { Metric, Order } from './profile';

export function positionAt({ position, from }: Order, entry: number): number {
  return position ? position[entry] : Math.ceil(from) + entry;
}

export function positionsOf(order: Order): Float64Array {
  if (order.position) return order.position;
  const positions = new Float64Array(order.row.length);
  const first = positionAt(order, 0);
  for (let entry = 0; entry < positions.length; entry++) positions[entry] = first + entry;
  return positions;
}

export function amountsOf({ values, row }: Order, metric: Metric = 'samples'): Float64Array {
  return values?.[metric] ?? new Float64Array(row.length).fill(1);
}
