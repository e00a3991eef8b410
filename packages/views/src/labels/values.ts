import { formatAmount, formatCount, formatValue } from '@ljprof/base';
import type { Graph } from '../graph/graph';

type Scale = Pick<Graph, 'unit' | 'interval'>;

/** `4 ms`, `1.65 s`, `1,204 s`. */
export function timeText(milliseconds: number): string {
  if (milliseconds < 999.5) return `${Number(milliseconds.toPrecision(3))} ms`;
  const seconds = milliseconds / 1000;
  return `${seconds < 99.95 ? seconds.toPrecision(3) : formatCount(seconds)} s`;
}

/** A value where a heading gives the unit: `165`, `46.1 MiB` or `1.65 s`. */
export function valueText({ unit, interval }: Scale, value: number): string {
  return interval === undefined ? formatValue(value, unit) : timeText(value * interval);
}

/** A value with its unit: `165 samples`, `46.1 MiB` or `1.65 s`. */
export function amountText({ unit, interval }: Scale, value: number): string {
  return interval === undefined ? formatAmount(value, unit) : timeText(value * interval);
}
