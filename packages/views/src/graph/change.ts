// How a box or a function differs between the two sides of a comparison.
import type { Pair, Side } from '@ljprof/profile';
import type { ChangeKind } from '../labels/palette';
import { valueText } from '../labels/values';
import type { Amounts, FunctionAmounts } from './amounts';
import { amountsOfFunction } from './function-amounts';
import type { Graph } from './graph';

export type AmountField = 'self' | 'total';

/** A side that is this many times the other has changed much. */
const LARGE_FACTOR = 1.5;

/** A change that needs a second decimal to show. */
const SMALL_SHARE = 0.0005;

/** Stands for the figure of a side that could not measure the metric. */
export const NO_FIGURE = 'not conclusive';

export function sidesOf(amounts: Amounts, column: AmountField): Pair {
  return { before: amounts[`${column}Before`], after: amounts[column] };
}

/** What is compared: amounts, or shares from 0 to 1. */
export function compared({ after, before }: Graph, value: Pair): Pair {
  if (!before || before.absolute) return value;
  return { before: value.before / (before.sum || 1), after: value.after / (after.sum || 1) };
}

export function growthOf(graph: Graph, amounts: Amounts, column: AmountField): number {
  const { before, after } = compared(graph, sidesOf(amounts, column));
  return after - before;
}

/** Whether chance can explain the change. */
export function isNoise({ before }: Graph, amounts: Amounts, column: AmountField): boolean {
  const value = sidesOf(amounts, column);
  const lump = amounts[`${column}Spread`] / (value.before + value.after);
  return before?.comparison.isNoise(value, lump) ?? true;
}

/** Whether both sides measured the metric, so that a 0 means that something is not there. */
export function isConclusive({ before }: Graph): boolean {
  return before?.comparison.inconclusive.length === 0;
}

export function isMeasured({ before }: Graph, side: Side): boolean {
  return !before?.comparison.inconclusive.includes(side);
}

/** Whether the box's own code changed: beyond noise here, or as a part of its function's change. */
export function hasOwnChange(graph: Graph, box: FunctionAmounts): boolean {
  if (box.self + box.selfBefore === 0) return false;
  if (!isNoise(graph, box, 'self')) return true;
  const whole = amountsOfFunction(graph, box.frame);
  const isSameWay = growthOf(graph, whole, 'self') * growthOf(graph, box, 'self') > 0;
  return isSameWay && !isNoise(graph, whole, 'self');
}

/** Strong where the change arises. Its callers are far wider, and get only a tint. */
export function changeOf(graph: Graph, box: FunctionAmounts): ChangeKind {
  if (!isConclusive(graph)) return 'steady';
  const hasEmptySide = graph.before?.sum === 0 || graph.after.sum === 0;
  const isOwn = hasOwnChange(graph, box);
  if (!hasEmptySide && !isOwn && isNoise(graph, box, 'total')) return 'steady';
  if (box.totalBefore === 0) return 'appeared';
  if (box.total === 0) return 'vanished';
  if (!isOwn) return growthOf(graph, box, 'total') > 0 ? 'grew-beneath' : 'shrank-beneath';
  const { before, after } = compared(graph, sidesOf(box, 'self'));
  if (after > before) return after >= before * LARGE_FACTOR ? 'grew-much' : 'grew';
  return before >= after * LARGE_FACTOR ? 'shrank-much' : 'shrank';
}

/** `+8.3 pt`, `−1.20 MiB` or `0`; a dash if a side has no figure. */
export function changeText(graph: Graph, amounts: Amounts, column: AmountField): string {
  if (!isConclusive(graph)) return '–';
  const growth = growthOf(graph, amounts, column);
  const size = Math.abs(growth);
  const text = graph.before?.absolute
    ? valueText(graph, size)
    : `${(100 * size).toFixed(size > 0 && size < SMALL_SHARE ? 2 : 1)} pt`;
  return /[1-9]/.test(text) ? `${growth > 0 ? '+' : '−'}${text}` : text;
}
