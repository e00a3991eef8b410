import { formatValue } from '@ljprof/base';
import type { PageData } from '@ljprof/views';
import { breadcrumbs } from './graph/breadcrumbs';
import { FlameGraph } from './graph/flame-graph';
import { legend } from './graph/legend';
import { details } from './panes/details';
import { functionTable } from './panes/function-table';
import { leaksPane } from './panes/leaks';
import { sourcePane } from './panes/source';
import { listenToKeys } from './state/keys';
import { Store } from './state/store';
import { cpuTimeline } from './time/cpu-timeline';
import { heapTimeline } from './time/heap-timeline';
import { whyNoTimeline } from './time/no-timeline';
import { changeWatcher, html } from './widgets/dom';
import { notices } from './widgets/notices';
import { applyTheme } from './widgets/theme';
import { header, toolbar } from './widgets/toolbar';

export interface MountOptions {
  /** By default, the document's body. */
  readonly parent?: HTMLElement;
  /** Controls for the header. */
  readonly actions?: readonly HTMLElement[];
}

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
    sourcePane(store),
  );
}

/** Shows a profile. The function that it returns takes it away, so that another can be shown. */
export function mount(
  data: PageData,
  { parent = document.body, actions = [] }: MountOptions = {},
): () => void {
  const lifetime = new AbortController();
  const store = new Store(data, lifetime.signal);
  const themeChanged = changeWatcher();
  store.subscribe(() => themeChanged(store.theme) && applyTheme(store.theme));

  const graph = new FlameGraph(store);
  const sidebar = html('aside');
  const root = html(
    'div',
    { class: 'viewer', 'data-kind': store.profile.kind },
    header(store, actions),
    toolbar(store),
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
  parent.append(root);
  graph.start();
  listenToKeys(store, graph);
  // The graph goes on the screen first; the table, which sorts every function, follows it.
  requestAnimationFrame(() =>
    setTimeout(() => {
      performance.mark('graph-painted');
      sidebar.append(
        functionTable(store),
        details(store, () => graph.focus()),
      );
    }),
  );
  return () => {
    lifetime.abort();
    root.remove();
  };
}
