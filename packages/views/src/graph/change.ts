// How a box or a function differs between the two sides of a comparison.
import { formatValue } from '@ljprof/base';
import { amountEvidence, METRICS, type Pair, shareEvidence } from '@ljprof/profile';
import type { Change } from '../labels/palette';
import type { Amounts, Graph } from './graph';

export type Column = 'self' | 'total';

/** A side that is this many times the other has changed much. */
const LARGE_FACTOR = 1.5;

/** A change that needs a second decimal to show. */
const SMALL_SHARE = 0.0005;

export function sidesOf(amounts: Amounts, column: Column): Pair {
  return column === 'self'
    ? { before: amounts.selfBefore, after: amounts.self }
    : { before: amounts.totalBefore, after: amounts.total };
}

/** What is compared: amounts, or shares from 0 to 1. */
function compared({ after, before }: Graph, amounts: Amounts, column: Column): Pair {
  const value = sidesOf(amounts, column);
  if (!before || before.absolute) return value;
  return { before: value.before / (before.sum || 1), after: value.after / (after.sum || 1) };
}

export function growthOf(graph: Graph, amounts: Amounts, column: Column): number {
  const { before, after } = compared(graph, amounts, column);
  return after - before;
}

/** Whether chance can explain the change, by the test that `diffProfiles` puts to functions. */
export function isNoise(graph: Graph, amounts: Amounts, column: Column): boolean {
  const { before, after, metric } = graph;
  if (!before) return true;
  const value = sidesOf(amounts, column);
  if (before.absolute) {
    if (METRICS[metric].kind === 'memory') return value.before === value.after;
    return !(amountEvidence(value) > before.evidenceNeeded);
  }
  const pooled = amounts.total + amounts.totalBefore;
  const rest = before.sum + after.sum - pooled;
  const otherLump = rest > 0 ? Math.max(1, (before.spread.sum - amounts.spread) / rest) : 1;
  const whole = { before: before.sum, after: after.sum };
  return !(shareEvidence(value, whole, amounts.spread / pooled, otherLump) > before.evidenceNeeded);
}

/** By the total, so that a caller shows the growth of what it calls. */
export function changeOf(graph: Graph, amounts: Amounts): Change {
  const { before, after } = compared(graph, amounts, 'total');
  const hasEmptySide = graph.before?.sum === 0 || graph.after.sum === 0;
  if (!hasEmptySide && isNoise(graph, amounts, 'total')) return 'steady';
  if (before === 0) return 'appeared';
  if (after === 0) return 'vanished';
  if (after > before) return after >= before * LARGE_FACTOR ? 'grew-much' : 'grew';
  return before >= after * LARGE_FACTOR ? 'shrank-much' : 'shrank';
}

/** `+8.3 pt`, `−1.20 MiB` or `0`. */
export function changeText(graph: Graph, amounts: Amounts, column: Column): string {
  const growth = growthOf(graph, amounts, column);
  const size = Math.abs(growth);
  const text = graph.before?.absolute
    ? formatValue(size, graph.unit)
    : `${(100 * size).toFixed(size > 0 && size < SMALL_SHARE ? 2 : 1)} pt`;
  return /[1-9]/.test(text) ? `${growth > 0 ? '+' : '−'}${text}` : text;
}
