import { holderHighlights, type Highlight } from '@ljprof/views';
import type { Store } from '../state/store';
import { changeWatcher, html } from '../widgets/dom';
import { FunctionRows } from './rows';

function cellsOf({ frame, figure, aside, note }: Highlight): HTMLElement[] {
  return [
    html('td', { class: 'amount' }, figure, html('span', { class: 'share' }, aside)),
    html('td', { class: 'holder' }, frame.name, html('span', { class: 'hint' }, ` ${note}`)),
  ];
}

/** Where a heap snapshot's memory gathers, as the report lists it. */
export function holdersPane(store: Store): HTMLElement {
  const rows = new FunctionRows<Highlight>(store, cellsOf);
  const changed = changeWatcher();
  store.subscribe(() => {
    if (changed(store.graph)) rows.show(holderHighlights(store.shown, store.graph));
    else rows.markChosen();
  });
  return html(
    'section',
    { class: 'pane holders' },
    html('h2', {}, 'Holders', html('span', {}, 'where the memory gathers; none is counted twice')),
    html('div', { class: 'listing' }, rows.table('Holders', [])),
  );
}
