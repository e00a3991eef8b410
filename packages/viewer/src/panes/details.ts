import { amountsOfFunction, type FunctionAmounts, shareOf } from '@ljprof/views';
import { card } from '../graph/tooltip';
import type { Store } from '../state/store';
import { button, changeWatcher, html, icon, setChildren } from '../widgets/dom';
import { jitCard } from './jit-card';
import { neighboursOf } from './neighbours';
import { amountCell, FunctionRows, type List, nameCell } from './rows';

const CLOSE_ICON = 'M4 4l8 8M12 4l-8 8';
const HEADINGS = {
  function: ['Callers', 'Callees'],
  site: ['Part of', 'Made of'],
  holder: ['Held by', 'Holds'],
};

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

/** The chosen function's figures, callers and callees. `leave` takes the focus when they go. */
export function details(store: Store, leave: () => void): HTMLElement {
  const element = html('section', { class: 'pane details', 'aria-label': 'Chosen function' });
  const changed = changeWatcher();
  store.subscribe(() => {
    const { graph, chosen } = store;
    if (!changed(graph, chosen)) return;
    const hadFocus = element.contains(document.activeElement);
    const entry = chosen && amountsOfFunction(graph, chosen);
    if (!entry && hadFocus) leave();
    element.hidden = !entry;
    if (!entry) return;
    const { callers, callees, outermost } = neighboursOf(graph, entry.frame);
    const [above, below] = HEADINGS[graph.subject];
    const close = { class: 'plain close', title: 'Close', 'aria-label': 'Close' };
    setChildren(
      element,
      button(close, () => store.choose(undefined), icon(CLOSE_ICON)),
      card(graph, entry),
      jitCard(store, entry.frame),
      neighbourTable(store, above, callers),
      graph.subject !== 'site' &&
        outermost.total + outermost.totalBefore > 0 &&
        html('p', { class: 'hint' }, `With no recorded caller: ${shareOf(graph, outermost)}`),
      neighbourTable(store, below, callees),
    );
    element.scrollTop = 0;
    if (hadFocus) element.querySelector<HTMLElement>('tbody tr')?.focus({ preventScroll: true });
    if (hadFocus && !element.contains(document.activeElement)) leave();
  });
  return element;
}
