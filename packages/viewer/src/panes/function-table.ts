import { compareText, type Frame } from '@ljprof/profile';
import {
  type AmountField,
  compared,
  type FunctionAmounts,
  functionAmountsAt,
  functionColumns,
  type Graph,
  isMark,
} from '@ljprof/views';
import type { Store } from '../state/store';
import type { SortColumn } from '../state/view';
import { functionOfKey, keyOf } from '../state/zoom';
import { button, changeWatcher, html } from '../widgets/dom';
import { amountCell, FunctionRows, keepInView, type List, nameCell } from './rows';

const NAME_HEADINGS = { function: 'Function', site: 'Site', holder: 'Holder' };

/** By function: its value, or in a comparison its growth. */
function ranksOf(graph: Graph, column: AmountField): Float64Array {
  const { after, before, traced } = functionColumns(graph);
  if (!before)
    return column === 'self' && traced
      ? after.self.map((self, at) => self + traced[at])
      : after[column];
  return after[column].map((value, at) => {
    const pair = compared(graph, { before: before[column][at], after: value });
    return pair.after - pair.before;
  });
}

/** Indices into the graph's functions: by name, or with the largest value, or the greatest growth, first. */
function sortedFunctions({ graph, matches, view, groupedBy }: Store): number[] {
  const { functions } = graph.tree;
  const { after, before } = functionColumns(graph);
  // A request is listed as a function is, unless the groups have a table of their own.
  const hasGroups = graph.subject === 'function' && groupedBy === undefined;
  const isListed = (frame: Frame): boolean => (frame.kind === 'group' ? hasGroups : !isMark(frame));
  const order: number[] = [];
  functions.forEach((frame, at) => {
    const isThere = after.total[at] > 0 || (before !== undefined && before.total[at] > 0);
    if (isThere && isListed(frame) && matches?.marks[at] !== 0) order.push(at);
  });
  if (view.sort === 'name') {
    const names = functions.map(({ name }) => name.toLowerCase());
    order.sort((a, b) => compareText(names[a], names[b]));
  } else {
    const [first, second] = [ranksOf(graph, view.sort), ranksOf(graph, 'total')];
    order.sort((a, b) => first[b] - first[a] || second[b] - second[a]);
  }
  return view.order === 'reversed' ? order.reverse() : order;
}

function listOf(graph: Graph, order: readonly number[]): List<FunctionAmounts> {
  return {
    length: order.length,
    slice: (start, end) => order.slice(start, end).map((at) => functionAmountsAt(graph, at)),
  };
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
  const { subject } = store.graph;
  const hasTotals = subject !== 'site';
  const rows = new FunctionRows<FunctionAmounts>(store, (entry) => [
    nameCell(entry.frame, store.graph),
    amountCell(store.graph, entry, 'self'),
    ...(hasTotals ? [amountCell(store.graph, entry, 'total')] : []),
  ]);
  const table = rows.table('Functions', [
    heading(store, 'name', NAME_HEADINGS[subject]),
    heading(store, 'self', hasTotals ? 'Self' : store.baseline ? 'Change' : 'Amount'),
    ...(hasTotals ? [heading(store, 'total', 'Total')] : []),
  ]);
  const element = html('section', { class: 'pane functions' }, table);
  const listChanged = changeWatcher();
  const sortChanged = changeWatcher();
  const choiceChanged = changeWatcher();
  let order: number[] = [];

  /** Shows the list round a function's row, if it has one. */
  function showAt(key: string): HTMLElement | undefined {
    const index = order.indexOf(functionOfKey(store.graph, key));
    const row = rows.show(listOf(store.graph, order), Math.max(0, index));
    return index < 0 ? undefined : row;
  }

  store.subscribe(() => {
    const { graph, matches, view } = store;
    element.hidden = view.table === 'hidden';
    if (element.hidden) return;
    const { focused } = rows;
    const isSorted = sortChanged(view.sort, view.order) && !store.hasTravelled;
    if (listChanged(graph, matches, view.sort, view.order)) {
      order = sortedFunctions(store);
      const row = showAt(focused ? keyOf(focused) : isSorted ? '' : view.function);
      element.scrollTop = 0;
      if (focused) (row ?? element.querySelector<HTMLElement>('tbody tr, th button'))?.focus();
      keepInView(row);
    }
    if (!choiceChanged(view.function)) return;
    const isListed = order.includes(functionOfKey(graph, view.function));
    keepInView(rows.markChosen() ?? (isListed ? showAt(view.function) : undefined));
  });
  return element;
}
