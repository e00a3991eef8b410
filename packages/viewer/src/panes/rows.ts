// The rows of the page's tables. Each stands for a function, which a click or the keyboard chooses.
import { formatShare } from '@ljprof/base';
import type { Frame } from '@ljprof/profile';
import {
  type Amounts,
  changeText,
  type AmountField,
  ESTIMATE_SIGN,
  type Graph,
  growthOf,
  isNoise,
  valueText,
} from '@ljprof/views';
import type { Store } from '../state/store';
import { keyOf } from '../state/zoom';
import { chip, html } from '../widgets/dom';
import { cutAtStart, cutInMiddle } from '../widgets/names';
import { showChoice } from './show-choice';

const ROWS_AT_A_TIME = 40;
/** A list that opens at a later row gets its first ones only when it is scrolled up. */
const MOST_ROWS_BEFORE = 400;
const HEADING_HEIGHT = 34;

/** An array, or something that makes its entries when they are asked for. */
export interface List<Entry> {
  readonly length: number;
  slice(start: number, end: number): Entry[];
}

/** A value and its share; in a comparison, its change. */
export function amountCell(graph: Graph, amounts: Amounts, column: AmountField): HTMLElement {
  if (graph.before) {
    const growth = growthOf(graph, amounts, column);
    const change = isNoise(graph, amounts, column) ? 'steady' : growth > 0 ? 'grew' : 'shrank';
    return html('td', { class: `amount ${change}` }, changeText(graph, amounts, column));
  }
  const value = amounts[column];
  const share = formatShare(value, graph.after.sum);
  return html(
    'td',
    { class: value > 0 ? 'amount' : 'amount zero' },
    (column === 'total' && amounts.estimated > 0 ? ESTIMATE_SIGN : '') + valueText(graph, value),
    html('span', { class: 'share' }, share),
  );
}

export function nameCell(frame: Frame, { before, tree, subject }: Graph): HTMLElement {
  const { kind, name } = frame;
  const attributes = { class: 'name', title: name, 'aria-label': name };
  // A holder's name is a path, which says most at its end.
  const text = subject === 'holder' ? cutAtStart(name) : cutInMiddle(frame, tree.functions);
  return html('td', attributes, !before && chip(`${kind}-hot`), text);
}

/** What a row chooses. */
interface Choice {
  readonly frame: Frame;
  /** The suspected leak that `frame` is the likely line of. */
  readonly suspect?: Frame;
}

/** A table's body. It adds rows as either end scrolls into sight, so that a long list costs nothing. */
export class FunctionRows<Entry extends Choice> {
  private readonly element = html('tbody');
  private entries: List<Entry> = [];
  /** The index of the first entry that has a row. */
  private first = 0;
  private readonly choices = new WeakMap<Element, Choice>();
  private readonly observer = new IntersectionObserver((sightings) => {
    for (const { isIntersecting, target } of sightings) {
      if (isIntersecting && target.isConnected)
        this.addRows(target === this.element.firstChild && this.first > 0);
    }
  });

  constructor(
    private readonly store: Store,
    private readonly cellsOf: (entry: Entry) => HTMLElement[],
  ) {
    this.element.addEventListener('keydown', (event) => this.handleKey(event));
  }

  table(label: string, headings: HTMLElement[]): HTMLElement {
    const head = html('thead', {}, html('tr', {}, ...headings));
    return html('table', { role: 'grid', 'aria-label': label }, head, this.element);
  }

  /** The function whose row has the focus. */
  get focused(): Frame | undefined {
    return this.element.contains(document.activeElement)
      ? this.choices.get(document.activeElement as Element)?.frame
      : undefined;
  }

  /** Starts with the rows round the entry at `index`, and returns that entry's. */
  show(entries: List<Entry>, index = 0): HTMLElement | undefined {
    this.entries = entries;
    this.first = index < MOST_ROWS_BEFORE ? 0 : index - ROWS_AT_A_TIME;
    this.element.replaceChildren();
    do this.addRows(false);
    while (this.end < Math.min(entries.length, index + ROWS_AT_A_TIME / 2));
    return this.element.rows[index - this.first];
  }

  /** Marks the chosen function's row, and makes it, or else the first, the one that Tab stops at. */
  markChosen(): HTMLElement | undefined {
    const rows = [...this.element.rows];
    const chosen = rows.find((row) => this.isChosen(this.choices.get(row) as Choice));
    for (const row of rows) {
      row.setAttribute('aria-selected', `${row === chosen}`);
      row.tabIndex = row === (chosen ?? rows[0]) ? 0 : -1;
    }
    return chosen;
  }

  private get end(): number {
    return this.first + this.element.rows.length;
  }

  private isChosen({ frame, suspect }: Choice): boolean {
    const { chosen, view } = this.store;
    const key = chosen ? keyOf(chosen) : view.function;
    return suspect ? keyOf(suspect) === (view.suspect || key) : keyOf(frame) === key;
  }

  private rowOf(entry: Entry): HTMLElement {
    const row = html('tr', {}, ...this.cellsOf(entry));
    row.addEventListener('click', () => showChoice(this.store, row, entry.frame, entry.suspect));
    this.choices.set(row, entry);
    return row;
  }

  private addRows(isAbove: boolean): void {
    const { element, entries, first, end, observer } = this;
    if (isAbove) this.first = Math.max(0, first - ROWS_AT_A_TIME);
    const added = isAbove
      ? entries.slice(this.first, first)
      : entries.slice(end, end + ROWS_AT_A_TIME);
    element[isAbove ? 'prepend' : 'append'](...added.map((entry) => this.rowOf(entry)));
    this.markChosen();
    observer.disconnect();
    if (this.first > 0) observer.observe(element.firstChild as Element);
    if (this.end < entries.length) observer.observe(element.lastChild as Element);
  }

  private handleKey(event: KeyboardEvent): void {
    const row = event.target as HTMLTableRowElement;
    if (event.key === 'Enter' || event.key === ' ') row.click();
    else if (event.key === 'ArrowDown') (row.nextSibling as HTMLElement | null)?.focus();
    else if (event.key === 'ArrowUp') (row.previousSibling as HTMLElement | null)?.focus();
    else return;
    event.preventDefault();
  }
}

/** Other panes are about to take some of a list's room, and must not hide the row in use. */
export function keepInView(row: HTMLElement | undefined): void {
  queueMicrotask(() => {
    const list = row?.closest('.functions, .listing');
    if (!row || !list) return;
    if (row === document.activeElement) return row.scrollIntoView({ block: 'nearest' });
    // A row that was not touched must not scroll the page, only its own list.
    const [place, room] = [row.getBoundingClientRect(), list.getBoundingClientRect()];
    if (place.top < room.top + HEADING_HEIGHT || place.bottom > room.bottom)
      list.scrollTop += place.top - room.top - room.height / 2;
  });
}
