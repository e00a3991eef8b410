import { formatPlural } from '@ljprof/base';
import { isInProgram, listChanges } from '@ljprof/profile';
import { diffVerdict, highlightsOf, leakHighlightsOf } from '@ljprof/views';
import { showChoice } from '../panes/show-choice';
import type { Store } from '../state/store';
import { stopsOnPathTo } from '../state/zoom';
import { button, changeWatcher, chip, html, setChildren } from '../widgets/dom';
import { shortName } from '../widgets/names';
import { prose } from '../widgets/prose';

const LAST_CRUMBS = 4;

/** Where to look first, for a reader who has not zoomed yet. */
function headline(store: Store): HTMLElement | undefined {
  const { shown, graph } = store;
  const [list] = [...leakHighlightsOf(shown, graph), ...highlightsOf(shown, graph)];
  if (!list) return undefined;
  const [{ frame, likelyFrame, swatch, figure, aside }] = list.items;
  // As in the list of suspects, the program's own line comes before the C that it calls.
  const named = likelyFrame && !isInProgram(frame) ? [likelyFrame, frame] : [frame];
  const name = named.map((each) => shortName(each, graph.tree.functions)).join(', through ');
  const element = button(
    { class: 'headline', title: list.basis && `Ranked ${list.basis}` },
    () => showChoice(store, element, likelyFrame ?? frame, likelyFrame && frame),
    html('span', { class: 'hint' }, `${list.title} `),
    chip(swatch),
    html('strong', { title: name }, name),
    html('span', { class: 'figure' }, ` ${figure}, ${aside}`),
  );
  return element;
}

function verdict({ graph: { before } }: Store): HTMLElement | undefined {
  return (
    before &&
    html(
      'p',
      { class: 'verdict', role: 'status' },
      ...prose(diffVerdict(listChanges(before.comparison))),
    )
  );
}

export function breadcrumbs(store: Store): HTMLElement {
  const crumbs = html('nav', { class: 'crumbs', 'aria-label': 'Zoom' });
  const element = html('div', { class: 'above-graph' });
  const changed = changeWatcher();
  store.subscribe(() => {
    const { zoomed, span } = store;
    if (!changed(zoomed, span)) return;
    const hadFocus = element.contains(document.activeElement);
    const stops = stopsOnPathTo(zoomed);
    const buttons = [stops[0], ...stops.slice(1).slice(-LAST_CRUMBS)].map((box) => {
      const { name } = box.frame;
      const attributes = {
        title: name,
        'aria-current': box === zoomed && !span ? 'true' : undefined,
      };
      return button(
        attributes,
        () => store.zoomTo(box),
        shortName(box.frame, store.graph.tree.functions),
      );
    });
    const [root, ...rest] = buttons;
    const skipped = stops.length > buttons.length && html('span', { class: 'skipped' }, '…');
    const spread =
      span && html('span', { 'aria-current': 'true' }, formatPlural(span.count, 'narrow frame'));
    const isAtRoot = rest.length === 0 && !span;
    setChildren(crumbs, root, skipped, ...rest, spread);
    setChildren(element, crumbs, isAtRoot && verdict(store), isAtRoot && headline(store));
    if (hadFocus) buttons.at(-1)?.focus();
  });
  return element;
}
