import { legendOf } from '@ljprof/views';
import type { Store } from '../state/store';
import { changeWatcher, chip, html, setChildren } from '../widgets/dom';

export function legend(store: Store): HTMLElement {
  const element = html('ul', { class: 'legend', 'aria-label': 'Legend' });
  const changed = changeWatcher();
  store.subscribe(() => {
    if (!changed(store.graph)) return;
    const { entries, note } = legendOf(store.graph);
    setChildren(
      element,
      ...entries.map(({ swatches, label }) => html('li', {}, ...swatches.map(chip), label)),
      html('li', { class: 'hint' }, note),
    );
  });
  return element;
}
