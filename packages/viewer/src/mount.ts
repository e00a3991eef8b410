import { formatValue } from '@ljprof/base';
import type { PageData } from '@ljprof/views';
import { breadcrumbs } from './graph/breadcrumbs';
import { FlameGraph } from './graph/flame-graph';
import { legend } from './graph/legend';
import { hideTooltip } from './graph/tooltip';
import { details } from './panes/details';
import { factsPane } from './panes/facts';
import { functionTable } from './panes/function-table';
import { groupTable } from './panes/groups';
import { holdersPane } from './panes/holders';
import { leaksPane } from './panes/leaks';
import { sourcePane } from './panes/source';
import { listenToKeys } from './state/keys';
import { Store } from './state/store';
import { cpuTimeline } from './time/cpu-timeline';
import { heapTimeline } from './time/heap-timeline';
import { whyNoTimeline } from './time/no-timeline';
import { divider } from './widgets/divider';
import { changeWatcher, html, ignoreSecondClicks } from './widgets/dom';
import { inputLists, notices } from './widgets/notices';
import { applyTheme } from './widgets/theme';
import { header, toolbar } from './widgets/toolbar';

export interface MountOptions {
  /** Controls for the header. */
  readonly actions?: readonly HTMLElement[];
  /** Tells the profile from others that this page shows, so that their views are not applied to it. */
  readonly profileId?: string;
  /** What to say of a function that has no source. */
  readonly sourceAdvice?: string;
}

export interface Mounted {
  /** The view, as the part of a URL from its `#`. */
  link(): string;
  /** Takes the profile away, so that another can be shown. */
  remove(): void;
}

const SOURCE_ADVICE = 'To see its source, write the page with `--source-root FOLDER`.';

/** One side's time or heap would mislead in a comparison. */
function mainPanes(store: Store, graph: FlameGraph): HTMLElement {
  const { profile, baseline } = store;
  const { kind, heap, order, values } = profile;
  const hasLeaks =
    !baseline && values.survived_space !== undefined && values.survived_objects !== undefined;
  return html(
    'main',
    { class: hasLeaks ? 'with-heap' : undefined },
    !baseline && kind === 'cpu' && order && order.row.length > 0 && cpuTimeline(store, order),
    breadcrumbs(store),
    graph.element,
    legend(store),
    !baseline && !order && !heap && whyNoTimeline(profile),
    hasLeaks && leaksPane(store),
    hasLeaks && heap && heapTimeline(store, heap),
    !baseline && store.graph.subject === 'holder' && holdersPane(store),
    !baseline && factsPane(profile),
    sourcePane(store),
  );
}

export function mount(
  data: PageData,
  { actions = [], profileId, sourceAdvice = SOURCE_ADVICE }: MountOptions = {},
): Mounted {
  const lifetime = new AbortController();
  const store = new Store(data, lifetime.signal, profileId);
  const themeChanged = changeWatcher();
  store.subscribe(() => themeChanged(store.theme) && applyTheme(store.theme));

  const graph = new FlameGraph(store);
  const sidebar = html('aside');
  const root = html(
    'div',
    { class: 'viewer', 'data-kind': store.profile.kind },
    header(store, actions),
    toolbar(store),
    ...inputLists(store),
    notices(store),
    html('div', { class: 'columns' }, mainPanes(store, graph), sidebar),
  );
  store.subscribe(() => {
    sidebar.hidden = store.view.table === 'hidden' && !store.chosen;
    const { after, before, unit, interval } = store.graph;
    const longest = formatValue(Math.max(after.sum, before?.sum ?? 0), unit).length;
    root.style.setProperty(
      '--digits',
      String(unit === 'bytes' || interval ? Math.max(8, longest) : longest),
    );
  });
  ignoreSecondClicks(root, 'canvas, tbody, .above-graph');
  document.body.append(root);
  graph.start();
  listenToKeys(store, graph);
  // The graph goes on the screen first; the table, which sorts every function, follows it.
  requestAnimationFrame(() =>
    setTimeout(() => {
      performance.mark('graph-painted');
      sidebar.append(
        divider(store, sidebar),
        groupTable(store),
        functionTable(store),
        details(store, () => graph.focus(), sourceAdvice),
      );
    }),
  );
  return {
    link: () => store.history.link,
    remove() {
      lifetime.abort();
      hideTooltip();
      root.remove();
    },
  };
}
