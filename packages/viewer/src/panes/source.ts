import type { Frame } from '@ljprof/profile';
import { type Amounts, functionAmounts, noAmounts } from '@ljprof/views';
import type { Store } from '../state/store';
import { changeWatcher, html, setChildren } from '../widgets/dom';
import { amountCell } from './rows';

/** Of a longer file, only so many lines before and after the chosen one are shown. */
const LINES_AROUND = 300;
const LINES_ABOVE = 2;
/** LuaJIT takes any of these for one line break. */
const LINE_BREAK = /\r\n|\n\r|\r|\n/;

const CAPTIONS = {
  cpu: 'with the total of each function and trace beside its first line',
  memory: "with each line's amount, and each trace's beside its first line",
};

function textOf({ profile }: Store, { file, source }: Frame): string | undefined {
  return source ?? (file === undefined ? undefined : profile.sources?.get(file));
}

/** What starts or allocates on each line. Totals nest, so the largest stands for its line. */
function amountsByLine({ graph }: Store, chosen: Frame): Map<number, Amounts> {
  const lines = new Map<number, Amounts>();
  for (const { frame, ...amounts } of functionAmounts(graph)) {
    if (frame.file !== chosen.file || frame.source !== chosen.source || !frame.line) continue;
    const sum = lines.get(frame.line) ?? noAmounts();
    sum.self += amounts.self;
    sum.selfBefore += amounts.selfBefore;
    sum.total = Math.max(sum.total, amounts.total, sum.self);
    sum.totalBefore = Math.max(sum.totalBefore, amounts.totalBefore, sum.selfBefore);
    sum.spread = Math.max(sum.spread, amounts.spread, sum.total + sum.totalBefore);
    lines.set(frame.line, sum);
  }
  return lines;
}

function sourceRows(store: Store, chosen: Frame, text: string): HTMLElement[] {
  const { line = 0, functionLine = line, functionEndLine = line } = chosen;
  const amounts = amountsByLine(store, chosen);
  const first = Math.max(line - LINES_AROUND, 1);
  const lines = text.trimEnd().split(LINE_BREAK);
  return lines.slice(first - 1, line + LINES_AROUND).map((code, index) => {
    const number = first + index;
    const sum = amounts.get(number);
    const isInside = functionLine > 0 && number >= functionLine && number <= functionEndLine;
    return html(
      'tr',
      { class: isInside ? 'inside' : undefined, 'aria-current': `${number === line}` },
      sum ? amountCell(store.graph, sum, 'total') : html('td', { class: 'amount' }),
      html('td', { class: 'line' }, String(number)),
      html('td', { class: 'code' }, code),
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
    setChildren(title, chosen.file ?? chosen.name, html('span', {}, CAPTIONS[store.profile.kind]));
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
