import { formatAmount, formatTime, formatValue } from '@ljprof/base';
import type { Graph } from '../graph/graph';

type Scale = Pick<Graph, 'unit' | 'interval'>;

/** A value where a heading gives the unit: `165`, `46.1 MiB` or `1.65 s`. */
export function valueText({ unit, interval }: Scale, value: number): string {
  return interval === undefined ? formatValue(value, unit) : formatTime(value * interval);
}

/** A value with its unit: `165 samples`, `46.1 MiB` or `1.65 s`. */
export function amountText({ unit, interval }: Scale, value: number): string {
  return interval === undefined ? formatAmount(value, unit) : formatTime(value * interval);
}
