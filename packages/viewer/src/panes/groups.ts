import { addTotal, type FunctionAmounts, noAmountsFor, widthOf } from '@ljprof/views';
import type { Store } from '../state/store';
import { changeWatcher, html } from '../widgets/dom';
import { amountCell, FunctionRows, nameCell } from './rows';

/** The outermost frames, largest first. During a search, each counts only its stacks that have a match. */
function groupsOf({ graph, matches }: Store): FunctionAmounts[] {
  const { tree, end } = graph;
  const groups: FunctionAmounts[] = [];
  for (let root = 0; root < end.length; root = end[root]) {
    const group = noAmountsFor(tree.functions[tree.function[root]]);
    for (let node = root; node < end[root];) {
      const counts = matches?.marks[tree.function[node]] !== 0;
      if (counts) addTotal(group, graph, node);
      node = counts ? end[node] : node + 1;
    }
    groups.push(group);
  }
  const sizeOf = ({ total, totalBefore }: FunctionAmounts): number =>
    widthOf(graph, total, totalBefore);
  return groups.filter((group) => sizeOf(group) > 0).sort((a, b) => sizeOf(b) - sizeOf(a));
}

/** The totals of the requests, fibers or instances that the graph is grouped by. */
export function groupTable(store: Store): HTMLElement {
  const rows = new FunctionRows<FunctionAmounts>(store, (group) => [
    nameCell(group.frame, store.graph),
    amountCell(store.graph, group, 'total'),
  ]);
  const [name, amount] = [html('th', { class: 'name' }), html('th', { class: 'amount' })];
  const element = html('section', { class: 'pane groups' }, rows.table('Groups', [name, amount]));
  const changed = changeWatcher();
  store.subscribe(() => {
    const { graph, matches, groupedBy, view } = store;
    element.hidden = groupedBy === undefined || view.table === 'hidden';
    if (element.hidden) return;
    if (!changed(graph, matches)) return void rows.markChosen();
    name.textContent = `By ${groupedBy}`;
    amount.textContent = matches ? 'Matched' : 'Total';
    rows.show(groupsOf(store));
  });
  return element;
}
