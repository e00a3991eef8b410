// The page's script: it reads the profile that is embedded beside it, and builds the page.
import { PAGE_DATA_ID, type PageData, SURFACES, SWATCHES, type Theme } from '@ljprof/views';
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
import { header, toolbar } from './widgets/toolbar';

function applyTheme(theme: Theme): void {
  const { dataset, style } = document.documentElement;
  dataset.theme = theme;
  for (const [name, colour] of Object.entries(SURFACES[theme]))
    style.setProperty(`--${name}`, colour);
  for (const [name, fills] of Object.entries(SWATCHES))
    style.setProperty(`--${name}`, fills[theme]);
}

const data: PageData = JSON.parse(document.getElementById(PAGE_DATA_ID)?.textContent ?? '');
const store = new Store(data);
const themeChanged = changeWatcher();
store.subscribe(() => themeChanged(store.theme) && applyTheme(store.theme));

const { heap, values } = store.profile;
// One side's heap would mislead in a comparison.
const hasHeap = !store.baseline && values.survived_space !== undefined;
const graph = new FlameGraph(store);
const sidebar = html('aside');
store.subscribe(() => (sidebar.hidden = store.view.table === 'hidden'));
document.body.dataset.kind = store.profile.kind;
document.body.append(
  header(store),
  toolbar(store),
  ...data.notices.map((notice) => html('p', { class: 'notice', role: 'alert' }, notice)),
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
graph.start();
listenToKeys(store, graph);

// The graph goes on the screen first; the table, which sorts every function, follows it.
requestAnimationFrame(() =>
  setTimeout(() => {
    performance.mark('graph-painted');
    sidebar.append(functionTable(store), details(store));
  }),
);
