import { type Frame, interpretedFunctions, lineTotals } from '@ljprof/profile';
import {
  type Amounts,
  blockersByLine,
  explanationOf,
  functionAmountsAt,
  measureOf,
  noAmounts,
  wordingOf,
} from '@ljprof/views';
import type { Store } from '../state/store';
import { changeWatcher, html, setChildren } from '../widgets/dom';
import { amountCell } from './rows';

/** Of a longer file, only so many lines before and after the chosen one are shown. */
const LINES_AROUND = 300;
const LINES_ABOVE = 2;
/** LuaJIT takes any of these for one line break. */
const LINE_BREAK = /\r\n|\n\r|\r|\n/;

function captionOf({ graph, shown }: Store): string {
  const where =
    graph.subject === 'site'
      ? 'of each line, and of each trace beside its first line'
      : shown.stacks.line && !graph.before
        ? 'of each line, with all that it calls'
        : 'in and under each function and trace, beside its first line';
  return `${measureOf(graph)} ${where}`;
}

/** In a comparison, code that only the baseline has brings its own text, which is empty if it has none. */
export function textOf(
  { profile, baseline }: Store,
  { file = '', source }: Frame,
): string | undefined {
  const isBaselines = (): boolean => !profile.frames.some((frame) => frame.file === file);
  const text =
    source ?? profile.sources?.get(file) ?? (isBaselines() ? baseline?.sources?.get(file) : '');
  return text || undefined;
}

function amountsAt(lines: Map<number, Amounts>, line: number): Amounts {
  return lines.get(line) ?? (lines.set(line, noAmounts()).get(line) as Amounts);
}

/** What ran on each line, or was called from it. */
function samplesByLine({ shown, graph }: Store, chosen: Frame): Map<number, Amounts> {
  const lines = new Map<number, Amounts>();
  for (const { frame, line, self, total } of lineTotals(shown, graph.metric)) {
    // The callers of a version 1 recording have no lines.
    if (frame.file !== chosen.file || (line === 0 && self === 0)) continue;
    const sum = amountsAt(lines, line || (frame.line ?? 0));
    sum.self += self;
    sum.total = Math.max(sum.total, sum.self, line && total);
  }
  return lines;
}

/** What starts or allocates on each line. Totals nest, so the largest stands for its line. */
function amountsByLine(store: Store, chosen: Frame): Map<number, Amounts> {
  const { graph, shown } = store;
  if (shown.stacks.line && !graph.before) return samplesByLine(store, chosen);
  const lines = new Map<number, Amounts>();
  graph.tree.functions.forEach((frame, at) => {
    if (frame.file !== chosen.file || frame.source !== chosen.source || !frame.line) return;
    const amounts = functionAmountsAt(graph, at);
    if (amounts.total + amounts.totalBefore === 0) return;
    const sum = amountsAt(lines, frame.line);
    sum.self += amounts.self - amounts.traced;
    sum.selfBefore += amounts.selfBefore;
    sum.estimated += amounts.estimated;
    sum.total = Math.max(sum.total, amounts.total, sum.self);
    sum.totalBefore = Math.max(sum.totalBefore, amounts.totalBefore, sum.selfBefore);
    sum.totalSpread = Math.max(sum.totalSpread, amounts.totalSpread, sum.total + sum.totalBefore);
  });
  return lines;
}

function sourceRows(store: Store, chosen: Frame, text: string): HTMLElement[] {
  const { line = 0, functionLine = line, functionEndLine = line } = chosen;
  const amounts = amountsByLine(store, chosen);
  const blockers = blockersByLine(
    store.graph.before ? [] : interpretedFunctions(store.shown),
    chosen.file ?? '',
  );
  const first = Math.max(line - LINES_AROUND, 1);
  const lines = text.trimEnd().split(LINE_BREAK);
  return lines.slice(first - 1, line + LINES_AROUND).flatMap((code, index) => {
    const number = first + index;
    // An excerpt has long runs of empty lines, and the numbers show where one was.
    if (code === '' && lines[number - 2] === '' && number !== line) return [];
    const sum = amounts.get(number);
    const blocker = blockers.get(number);
    const mark =
      blocker &&
      html(
        'span',
        { class: 'blocker', title: explanationOf(blocker) },
        `no JIT: ${wordingOf(blocker).label}`,
      );
    const isInside = functionLine > 0 && number >= functionLine && number <= functionEndLine;
    return html(
      'tr',
      { class: isInside ? 'inside' : undefined, 'aria-current': `${number === line}` },
      sum ? amountCell(store.graph, sum, 'total') : html('td', { class: 'amount' }),
      html('td', { class: 'line' }, String(number)),
      html('td', { class: 'code' }, code, mark),
    );
  });
}

/** The chosen function's file, with the figures of everything in it. */
export function sourcePane(store: Store): HTMLElement {
  const title = html('h2');
  const listing = html('div', { class: 'listing', tabindex: 0 });
  const element = html('section', { class: 'pane source', 'aria-label': 'Source' }, title, listing);
  const changed = changeWatcher();
  store.subscribe(() => {
    const { graph, chosen } = store;
    if (!changed(graph, chosen)) return;
    const text = chosen && textOf(store, chosen);
    element.hidden = text === undefined;
    if (!chosen || text === undefined) return;
    setChildren(title, chosen.file ?? chosen.name, html('span', {}, captionOf(store)));
    const rows = sourceRows(store, chosen, text);
    setChildren(listing, html('table', {}, html('tbody', {}, ...rows)));
    // The pane has no size until it is in the page.
    queueMicrotask(() => {
      const current = listing.querySelector<HTMLElement>('[aria-current=true]');
      listing.scrollTop = current ? current.offsetTop - LINES_ABOVE * current.offsetHeight : 0;
    });
  });
  return element;
}
