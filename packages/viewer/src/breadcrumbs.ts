import { button, changeWatcher, html, setChildren } from './dom';
import type { Store } from './store';
import { stopsOnPathTo } from './zoom';

const LAST_CRUMBS = 4;

export function breadcrumbs(store: Store): HTMLElement {
  const element = html('nav', { class: 'crumbs', 'aria-label': 'Zoom' });
  const changed = changeWatcher();
  store.subscribe(() => {
    const { zoomed, boxes } = store;
    if (!changed(zoomed)) return;
    const stops = stopsOnPathTo(zoomed);
    const [root, ...rest] = [stops[0], ...stops.slice(1).slice(-LAST_CRUMBS)].map((box) => {
      const { name } = box.frame;
      const attributes = { title: name, 'aria-current': box === zoomed ? 'true' : undefined };
      return button(attributes, () => store.zoomTo(box), name);
    });
    const hint = boxes.inverted
      ? 'Each function is above its callers. Click a box to zoom in.'
      : 'Click a box to zoom in.';
    setChildren(
      element,
      root,
      stops.length > rest.length + 1 && html('span', { class: 'skipped' }, '…'),
      ...rest,
      rest.length === 0 && zoomed.width > 0 && html('span', { class: 'hint' }, hint),
    );
  });
  return element;
}
