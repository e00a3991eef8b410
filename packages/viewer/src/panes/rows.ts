// The rows of the page's tables. Each stands for a function, which a click or the keyboard chooses.
import { formatShare, formatValue } from '@ljprof/base';
import type { Frame } from '@ljprof/profile';
import {
  type Amounts,
  changeText,
  type Column,
  type Graph,
  growthOf,
  isNoise,
} from '@ljprof/views';
import type { Store } from '../state/store';
import { keyOf } from '../state/zoom';
import { chip, html } from '../widgets/dom';

const ROWS_AT_A_TIME = 40;

/** An array, or something that makes its entries when they are asked for. */
export interface List<Entry> {
  readonly length: number;
  slice(start: number, end: number): Entry[];
}

/** A value and its share; in a comparison, its change. */
export function amountCell(graph: Graph, amounts: Amounts, column: Column): HTMLElement {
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
    formatValue(value, graph.unit),
    html('span', { class: 'share' }, share),
  );
}

export function nameCell({ kind, name }: Frame, graph: Graph): HTMLElement {
  return html('td', { class: 'name', title: name }, !graph.before && chip(`${kind}-hot`), name);
}

/** A table's body. It adds rows as its end scrolls into sight, so that a long list costs nothing. */
export class FunctionRows<Entry extends { readonly frame: Frame }> {
  private readonly element = html('tbody');
  private entries: List<Entry> = [];
  private shown: Entry[] = [];
  private readonly observer = new IntersectionObserver(
    (sightings) => sightings.some(({ isIntersecting }) => isIntersecting) && this.addRows(),
  );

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

  show(entries: List<Entry>): void {
    this.entries = entries;
    this.shown = [];
    this.element.replaceChildren();
    this.addRows();
  }

  /** Marks the chosen function's row, and makes it, or else the first, the one that Tab stops at. */
  markChosen(): HTMLElement | undefined {
    const rows = [...this.element.rows];
    const chosen = rows.find(
      (_, index) => keyOf(this.shown[index].frame) === this.store.view.function,
    );
    for (const row of rows) {
      row.setAttribute('aria-selected', `${row === chosen}`);
      row.tabIndex = row === (chosen ?? rows[0]) ? 0 : -1;
    }
    return chosen;
  }

  private addRows(): void {
    const { element, entries } = this;
    const start = element.rows.length;
    for (const entry of entries.slice(start, start + ROWS_AT_A_TIME)) {
      const row = html('tr', {}, ...this.cellsOf(entry));
      row.addEventListener('click', () => this.store.choose(entry.frame));
      element.append(row);
      this.shown.push(entry);
    }
    this.markChosen();
    this.observer.disconnect();
    if (element.rows.length < entries.length) this.observer.observe(element.lastChild as Element);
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
