// The words and colours that the picture and the page share.
import { formatCount, formatShare } from '@ljprof/base';
import {
  CALLERS_UNKNOWN_FRAME,
  ESTIMATED_CALLERS_FRAME,
  type Frame,
  type FrameKind,
  isFrame,
} from '@ljprof/profile';
import type { Amounts, FunctionAmounts } from '../graph/amounts';
import type { Box } from '../graph/boxes';
import {
  changeOf,
  changeText,
  type AmountField,
  hasOwnChange,
  isConclusive,
  isMeasured,
  isNoise,
  NO_FIGURE,
  sidesOf,
} from '../graph/change';
import { amountsOfFunction } from '../graph/function-amounts';
import type { Graph } from '../graph/graph';
import type { PlacedBox } from '../graph/placing';
import type { Swatch } from './palette';
import { amountText, valueText } from './values';

/** Stands before a figure that rests on estimated callers. */
export const ESTIMATE_SIGN = '~';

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

/** Whether a frame only says how the callers beneath it are known. */
export function isMark(frame: Frame): boolean {
  return isFrame(frame, CALLERS_UNKNOWN_FRAME) || isFrame(frame, ESTIMATED_CALLERS_FRAME);
}

export function swatchOf(graph: Graph, { box, count }: PlacedBox): Swatch {
  if (count > 1) return 'slivers';
  if (graph.before) return changeOf(graph, box);
  if (isMark(box.frame)) return 'group';
  const isHot = (graph.heat.get(box.frame) ?? 0) >= HOT_SHARE * graph.after.sum;
  return isHot ? `${box.frame.kind}-hot` : box.frame.kind;
}

function signOf({ estimated }: Amounts, column: AmountField): string {
  return estimated > 0 && column === 'total' ? ESTIMATE_SIGN : '';
}

/** What stands at the right of a box's label. */
export function figureOf(graph: Graph, box: Box): string {
  if (!graph.before) return signOf(box, 'total') + valueText(graph, box.total);
  const change = changeOf(graph, box);
  if (change === 'steady') return '';
  const total = signOf(box, 'total') + changeText(graph, box, 'total');
  if (change === 'appeared') return `new, ${total}`;
  if (change === 'vanished') return `gone, ${total}`;
  const self = changeText(graph, box, 'self');
  return hasOwnChange(graph, box) && self !== total ? `self ${self}` : total;
}

function fromTo(graph: Graph, before: string, after: string): string {
  return `${isMeasured(graph, 'before') ? before : NO_FIGURE} → ${isMeasured(graph, 'after') ? after : NO_FIGURE}`;
}

/** `165 samples, 6.7%`; in a comparison, `6.7% → 15.0%`. */
export function shareOf(graph: Graph, amounts: Amounts, column: AmountField = 'total'): string {
  const { before, after } = graph;
  const value = sidesOf(amounts, column);
  const sign = signOf(amounts, column);
  const [amount, share] = [amountText(graph, value.after), formatShare(value.after, after.sum)];
  if (!before) return `${sign}${amount}, ${share}`;
  return before.absolute
    ? fromTo(graph, valueText(graph, value.before), sign + amount)
    : fromTo(graph, formatShare(value.before, before.sum), sign + share);
}

/** What the graph's values are: `Allocated bytes`, `CPU samples` or `CPU time`. */
export function measureOf({ label, interval }: Graph): string {
  return interval === undefined ? label : 'CPU time';
}

/** The whole graph in a few words. */
export function summaryOf(graph: Graph): string {
  const { before, after, interval } = graph;
  const sum = valueText(graph, after.sum);
  if (before) {
    const basis = before.absolute ? 'amounts' : 'shares';
    const sums = `${measureOf(graph)}: ${fromTo(graph, valueText(graph, before.sum), sum)}`;
    return isConclusive(graph) ? `${sums}, compared as ${basis}` : sums;
  }
  const samples = interval
    ? `, from ${amountText({ unit: graph.unit }, after.sum)} of ${interval} ms`
    : '';
  return `${measureOf(graph)}: ${sum}${samples}`;
}

export function runOf(count: number): string {
  return `${formatCount(count)} frames, too narrow to draw`;
}

export function kindOf(frame: Frame, { subject }: Pick<Graph, 'subject'>): string {
  const { kind, inlined, traceNumbers = [] } = frame;
  if (isFrame(frame, CALLERS_UNKNOWN_FRAME)) return 'Samples whose callers were not recorded';
  if (isFrame(frame, ESTIMATED_CALLERS_FRAME)) return 'The callers of this frame are estimated';
  if (kind === 'group') return '';
  if (subject === 'holder') return frame.holds ?? '';
  const numbers = traceNumbers.slice(0, MOST_TRACE_NUMBERS).map((number) => ` #${number}`);
  const more = traceNumbers.length > numbers.length ? ', …' : '';
  return `${KIND_LABELS[kind]}${numbers.join(',')}${more}${inlined ? ', inlined' : ''}`;
}

export function placeOf({ kind, file, line, heldAt }: Frame): string {
  if (heldAt !== undefined) return heldAt;
  if (file === undefined || kind === 'group') return '';
  return line ? `${file}, line ${line}` : file;
}

function factOf(graph: Graph, amounts: Amounts, column: AmountField): string {
  const { before, after } = graph;
  const share = shareOf(graph, amounts, column);
  if (!before || amounts[column] + amounts[`${column}Before`] === 0) return share;
  if (!isConclusive(graph)) return share;
  const noise = isNoise(graph, amounts, column) && before.sum > 0 && after.sum > 0;
  return `${share} (${changeText(graph, amounts, column)}${noise ? ', within noise' : ''})`;
}

/** The rows of a tooltip, each a label and a text. */
export function factsOf(graph: Graph, amounts: FunctionAmounts): [string, string][] {
  const { total, totalBefore, traced, estimated } = amounts;
  const hasTotals = graph.subject !== 'site';
  const facts: [string, string][] = [
    [hasTotals ? 'Total' : measureOf(graph), factOf(graph, amounts, 'total')],
  ];
  if (estimated > 0) facts.push(['Estimated', `${amountText(graph, estimated)} of the total`]);
  if (hasTotals && !amounts.isCaller) facts.push(['Self', factOf(graph, amounts, 'self')]);
  if (traced > 0) facts.push(['In its traces', `${amountText(graph, traced)} of the self`]);
  if (graph.before && !graph.before.absolute) {
    facts.push(['Amount', fromTo(graph, valueText(graph, totalBefore), amountText(graph, total))]);
  }
  const { alsoHeldBy, sharedWith } = amounts.frame;
  if (sharedWith) facts.push(['Shared with', sharedWith]);
  if (alsoHeldBy) facts.push(['Also held by', alsoHeldBy]);
  const whole = amountsOfFunction(graph, amounts.frame);
  if (whole.total > total || whole.totalBefore > totalBefore) {
    facts.push(['All its boxes', shareOf(graph, whole)]);
  }
  if (!isConclusive(graph) || total + totalBefore === 0) return facts;
  if (totalBefore === 0) facts.push(['Appeared', 'only in the second profile']);
  if (total === 0) facts.push(['Vanished', 'only in the first profile']);
  return facts;
}

/** A tooltip as plain text. Its first line has the form that flame graphs customarily give it. */
export function tooltipOf(graph: Graph, subject: FunctionAmounts): string {
  const { frame } = subject;
  const facts = factsOf(graph, subject).slice(graph.before ? 0 : 1);
  return [
    `${frame.name} (${shareOf(graph, subject)})`,
    ...facts.map(([label, text]) => `${label}: ${text}`),
    [kindOf(frame, graph), placeOf(frame)].filter(Boolean).join(' · '),
  ]
    .filter(Boolean)
    .join('\n');
}
