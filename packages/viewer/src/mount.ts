import { noticesOf, type PageData } from '@ljprof/views';
import { breadcrumbs } from './graph/breadcrumbs';
import { FlameGraph } from './graph/flame-graph';
import { legend } from './graph/legend';
import { details } from './panes/details';
import { functionTable } from './panes/function-table';
import { leaksPane } from './panes/leaks';
import { sourcePane } from './panes/source';
import { timelinePane } from './panes/timeline';
import { listenToKeys } from './state/keys';
import { Store } from './state/store';
import { changeWatcher, html } from './widgets/dom';
import { applyTheme } from './widgets/theme';
import { header, toolbar } from './widgets/toolbar';

export interface MountOptions {
  /** By default, the document's body. */
  readonly parent?: HTMLElement;
  /** Controls for the header. */
  readonly actions?: readonly HTMLElement[];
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

  const { heap, values } = store.profile;
  // One side's heap would mislead in a comparison.
  const hasHeap = !store.baseline && values.survived_space !== undefined;
  const graph = new FlameGraph(store);
  const sidebar = html('aside');
  store.subscribe(() => (sidebar.hidden = store.view.table === 'hidden'));
  const notices = noticesOf(store.profile, { ...data, baseline: store.baseline });
  const root = html(
    'div',
    { class: 'viewer', 'data-kind': store.profile.kind },
    header(store, actions),
    toolbar(store),
    ...notices.map((notice) => html('p', { class: 'notice', role: 'alert' }, notice)),
    html(
      'div',
      { class: 'columns' },
      html(
        'main',
        { class: hasHeap ? 'with-heap' : undefined },
        breadcrumbs(store),
        graph.element,
        legend(store),
        hasHeap && heap && timelinePane(store, heap),
        hasHeap && leaksPane(store),
        sourcePane(store),
      ),
      sidebar,
    ),
  );
  parent.append(root);
  graph.start();
  listenToKeys(store, graph);

  // The graph goes on the screen first; the table, which sorts every function, follows it.
  requestAnimationFrame(() =>
    setTimeout(() => {
      performance.mark('graph-painted');
      sidebar.append(functionTable(store), details(store));
    }),
  );
  return () => {
    lifetime.abort();
    root.remove();
  };
}
