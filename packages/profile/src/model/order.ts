// A dump's order has only its `row`, at four bytes a sample. These stand in for the other columns.
import type { Metric, Order } from './profile';

export function positionAt({ position, from }: Order, entry: number): number {
  return position ? position[entry] : Math.ceil(from) + entry;
}

/** Whether the order tells when a metric's values arose. */
export function isOrdered({ values }: Order, metric: Metric): boolean {
  return values ? values[metric] !== undefined : metric === 'samples';
}

export function amountsOf({ values, row }: Order, metric: Metric = 'samples'): Float64Array {
  return values?.[metric] ?? new Float64Array(row.length).fill(1);
}
