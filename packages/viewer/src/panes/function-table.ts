import {
  type Column,
  type FunctionAmounts,
  functionAmounts,
  type Graph,
  growthOf,
} from '@ljprof/views';
import type { Store } from '../state/store';
import type { SortColumn } from '../state/view';
import { button, changeWatcher, html } from '../widgets/dom';
import { amountCell, FunctionRows, nameCell } from './rows';

function ranksOf(graph: Graph, entries: readonly FunctionAmounts[], column: Column): number[] {
  return entries.map((entry) => (graph.before ? growthOf(graph, entry, column) : entry[column]));
}

/** By name, or with the largest value, or the greatest growth, first. */
function sortedFunctions({ graph, matches, view }: Store): FunctionAmounts[] {
  let entries = functionAmounts(graph).filter(
    ({ frame }) => frame.kind !== 'group' && (matches?.functions.has(frame) ?? true),
  );
  const { sort } = view;
  if (sort !== 'name') {
    const [first, second] = [ranksOf(graph, entries, sort), ranksOf(graph, entries, 'total')];
    const order = entries.map((_, index) => index);
    order.sort((a, b) => first[b] - first[a] || second[b] - second[a]);
    entries = order.map((index) => entries[index]);
  }
  return view.order === 'reversed' ? entries.reverse() : entries;
}

function heading(store: Store, column: SortColumn, label: string): HTMLElement {
  const sortBy = (): void => {
    const isAgain = store.view.sort === column && store.view.order === 'normal';
    store.update({ sort: column, order: isAgain ? 'reversed' : 'normal' });
  };
  const kind = column === 'name' ? 'name' : 'amount';
  const element = html('th', { class: kind, scope: 'col' }, button({}, sortBy, label));
  store.subscribe(() => {
    const { sort, order } = store.view;
    const direction = (column === 'name') === (order === 'normal') ? 'ascending' : 'descending';
    element.setAttribute('aria-sort', sort === column ? direction : 'none');
  });
  return element;
}

export function functionTable(store: Store): HTMLElement {
  // A site calls nothing, so its total is its self value.
  const hasTotals = store.profile.kind === 'cpu';
  const rows = new FunctionRows<FunctionAmounts>(store, (entry) => [
    nameCell(entry.frame, store.graph),
    amountCell(store.graph, entry, 'self'),
    ...(hasTotals ? [amountCell(store.graph, entry, 'total')] : []),
  ]);
  const table = rows.table('Functions', [
    heading(store, 'name', hasTotals ? 'Function' : 'Site'),
    heading(store, 'self', hasTotals ? 'Self' : store.baseline ? 'Change' : 'Amount'),
    ...(hasTotals ? [heading(store, 'total', 'Total')] : []),
  ]);
  const element = html('section', { class: 'pane functions' }, table);
  const listChanged = changeWatcher();
  const choiceChanged = changeWatcher();
  store.subscribe(() => {
    const { graph, matches, view, chosen } = store;
    if (view.table === 'hidden') return;
    if (listChanged(graph, matches, view.sort, view.order)) {
      rows.show(sortedFunctions(store));
      element.scrollTop = 0;
    }
    if (!choiceChanged(chosen)) return;
    const row = rows.markChosen();
    // The details are about to take some of the table's room, and must not hide the row in use.
    if (row === document.activeElement)
      queueMicrotask(() => row.scrollIntoView({ block: 'nearest' }));
  });
  return element;
}
