import { CPU_RANKING, highlightsOf } from '@ljprof/views';
import type { Store } from '../state/store';
import { stopsOnPathTo } from '../state/zoom';
import { button, changeWatcher, chip, html, setChildren } from '../widgets/dom';

const LAST_CRUMBS = 4;

/** Where to look first, for a reader who has not zoomed yet. */
function headline(store: Store): HTMLElement | undefined {
  const [list] = highlightsOf(store.graph);
  if (!list) return undefined;
  const [{ frame, swatch, figure, aside }] = list.items;
  return button(
    {
      class: 'headline',
      title: store.profile.kind === 'cpu' ? `Ranked ${CPU_RANKING}` : undefined,
    },
    () => store.choose(frame),
    html('span', { class: 'hint' }, `${list.title} `),
    chip(swatch),
    html('strong', {}, frame.name),
    ` ${figure}, ${aside}`,
  );
}

export function breadcrumbs(store: Store): HTMLElement {
  const crumbs = html('nav', { class: 'crumbs', 'aria-label': 'Zoom' });
  const element = html('div', { class: 'above-graph' });
  const changed = changeWatcher();
  store.subscribe(() => {
    const { zoomed } = store;
    if (!changed(zoomed)) return;
    const stops = stopsOnPathTo(zoomed);
    const [root, ...rest] = [stops[0], ...stops.slice(1).slice(-LAST_CRUMBS)].map((box) => {
      const { name } = box.frame;
      const attributes = { title: name, 'aria-current': box === zoomed ? 'true' : undefined };
      return button(attributes, () => store.zoomTo(box), name);
    });
    const skipped = stops.length > rest.length + 1 && html('span', { class: 'skipped' }, '…');
    setChildren(crumbs, root, skipped, ...rest);
    setChildren(element, crumbs, rest.length === 0 && headline(store));
  });
  return element;
}
