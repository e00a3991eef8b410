import { amountsOfFunction, type FunctionAmounts, shareOf, widthOf } from '@ljprof/views';
import { card } from '../graph/tooltip';
import type { Store } from '../state/store';
import { button, changeWatcher, html, icon, setChildren } from '../widgets/dom';
import { neighboursOf } from './neighbours';
import { amountCell, FunctionRows, type List, nameCell } from './rows';

const CLOSE_ICON = 'M4 4l8 8M12 4l-8 8';
const HEADINGS = { cpu: ['Callers', 'Callees'], memory: ['Part of', 'Made of'] };

function neighbourTable(
  store: Store,
  label: string,
  entries: List<FunctionAmounts>,
): HTMLElement | undefined {
  if (entries.length === 0) return undefined;
  const rows = new FunctionRows<FunctionAmounts>(store, (entry) => [
    nameCell(entry.frame, store.graph),
    amountCell(store.graph, entry, 'total'),
  ]);
  rows.show(entries);
  return rows.table(label, [html('th', { class: 'name' }, label), html('th', { class: 'amount' })]);
}

/** The chosen function's figures, callers and callees. */
export function details(store: Store): HTMLElement {
  const element = html('section', { class: 'pane details', 'aria-label': 'Chosen function' });
  const changed = changeWatcher();
  store.subscribe(() => {
    const { graph, chosen, view } = store;
    if (view.table === 'hidden' || !changed(graph, chosen)) return;
    const entry = chosen && amountsOfFunction(graph, chosen);
    element.hidden = !entry;
    if (!entry) return;
    const hadFocus = element.contains(document.activeElement);
    const { callers, callees, outermost } = neighboursOf(graph, entry.frame);
    const [above, below] = HEADINGS[store.profile.kind];
    const close = { class: 'plain close', title: 'Close', 'aria-label': 'Close' };
    setChildren(
      element,
      button(close, () => store.choose(undefined), icon(CLOSE_ICON)),
      card(graph, entry),
      neighbourTable(store, above, callers),
      store.profile.kind === 'cpu' &&
        widthOf(graph, outermost) > 0 &&
        html('p', { class: 'hint' }, `With no recorded caller: ${shareOf(graph, outermost)}`),
      neighbourTable(store, below, callees),
    );
    element.scrollTop = 0;
    if (hadFocus) element.querySelector<HTMLElement>('tbody tr')?.focus({ preventScroll: true });
  });
  return element;
}
