// The words and colours that the picture and the page share.
import { formatAmount, formatCount, formatShare, formatValue } from '@ljprof/base';
import { type Frame, type FrameKind, METRICS } from '@ljprof/profile';
import type { Box, PlacedBox } from '../graph/boxes';
import { changeOf, changeText, type Column, isNoise, sidesOf } from '../graph/change';
import { amountsOfFunction, type FunctionAmounts } from '../graph/function-amounts';
import type { Amounts, Graph } from '../graph/graph';
import type { Swatch } from './palette';

/** A function with this share of the whole to answer for gets the strong colour of its kind. */
export const HOT_SHARE = 0.03;
const MOST_TRACE_NUMBERS = 8;

export const KIND_LABELS: Readonly<Record<FrameKind, string>> = {
  lua: 'Lua',
  trace: 'JIT trace',
  builtin: 'Builtin',
  native: 'Native',
  vm: 'VM',
  group: 'Group',
};

export function swatchOf(graph: Graph, { box, count }: PlacedBox): Swatch {
  if (count > 1) return 'slivers';
  if (graph.before) return changeOf(graph, box);
  const isHot = (graph.heat.get(box.frame) ?? 0) >= HOT_SHARE * graph.after.sum;
  return isHot ? `${box.frame.kind}-hot` : box.frame.kind;
}

/** What stands at the right of a box's label. */
export function figureOf(graph: Graph, box: Box): string {
  if (!graph.before) return formatValue(box.total, graph.unit);
  const change = changeOf(graph, box);
  if (change === 'steady') return '';
  const word = change === 'appeared' ? 'new, ' : change === 'vanished' ? 'gone, ' : '';
  return word + changeText(graph, box, 'total');
}

/** `165 samples, 6.7%`; in a comparison, `6.7% → 15.0%`. */
export function shareOf(graph: Graph, amounts: Amounts, column: Column = 'total'): string {
  const { before, after, unit } = graph;
  const value = sidesOf(amounts, column);
  if (!before) return `${formatAmount(value.after, unit)}, ${formatShare(value.after, after.sum)}`;
  return before.absolute
    ? `${formatValue(value.before, unit)} → ${formatAmount(value.after, unit)}`
    : `${formatShare(value.before, before.sum)} → ${formatShare(value.after, after.sum)}`;
}

/** The whole graph in a few words. */
export function summaryOf({ metric, unit, before, after }: Graph): string {
  const sum = formatValue(after.sum, unit);
  if (!before) return `${METRICS[metric].label}: ${sum}`;
  const basis = before.absolute ? 'amounts' : 'shares';
  return `${METRICS[metric].label}: ${formatValue(before.sum, unit)} → ${sum}, compared as ${basis}`;
}

export function runOf(count: number): string {
  return `${formatCount(count)} frames, too narrow to draw`;
}

export function kindOf({ kind, inlined, traceNumbers = [] }: Frame): string {
  if (kind === 'group') return '';
  const numbers = traceNumbers.slice(0, MOST_TRACE_NUMBERS).map((number) => ` #${number}`);
  const more = traceNumbers.length > numbers.length ? ', …' : '';
  return `${KIND_LABELS[kind]}${numbers.join(',')}${more}${inlined ? ', inlined' : ''}`;
}

export function placeOf({ kind, file, line }: Frame): string {
  if (file === undefined || kind === 'group') return '';
  return line ? `${file}, line ${line}` : file;
}

/** The rows of a tooltip, each a label and a text. */
export function factsOf(graph: Graph, amounts: FunctionAmounts): [string, string][] {
  const { before, unit } = graph;
  const fact = (column: Column): string => {
    const share = shareOf(graph, amounts, column);
    if (!before || amounts[column] + amounts[`${column}Before`] === 0) return share;
    const noise = isNoise(graph, amounts, column) && before.sum > 0 && graph.after.sum > 0;
    const verdict = noise ? ', within noise' : '';
    return `${share} (${changeText(graph, amounts, column)}${verdict})`;
  };
  const facts: [string, string][] = [['Total', fact('total')]];
  if (METRICS[graph.metric].kind === 'cpu') facts.push(['Self', fact('self')]);
  if (before && !before.absolute) {
    const sides = `${formatValue(amounts.totalBefore, unit)} → ${formatAmount(amounts.total, unit)}`;
    facts.push(['Amount', sides]);
  }
  const whole = amountsOfFunction(graph, amounts.frame);
  if (whole && (whole.total !== amounts.total || whole.totalBefore !== amounts.totalBefore)) {
    facts.push(['All its boxes', shareOf(graph, whole)]);
  }
  if (before && amounts.totalBefore === 0) facts.push(['Appeared', 'only in the second profile']);
  if (before && amounts.total === 0) facts.push(['Vanished', 'only in the first profile']);
  return facts;
}

/** A tooltip as plain text. Its first line has the form that flame graphs customarily give it. */
export function tooltipOf(graph: Graph, subject: FunctionAmounts): string {
  const { frame } = subject;
  const facts = factsOf(graph, subject).slice(graph.before ? 0 : 1);
  return [
    `${frame.name} (${shareOf(graph, subject)})`,
    ...facts.map(([label, text]) => `${label}: ${text}`),
    [kindOf(frame), placeOf(frame)].filter(Boolean).join(' · '),
  ]
    .filter(Boolean)
    .join('\n');
}
