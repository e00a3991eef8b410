import type { FlameGraph } from '../graph/flame-graph';
import { button, html } from '../widgets/dom';
import type { Store } from './store';
import { FRAME_VIEWS } from './view';

interface Shortcut {
  readonly key: string;
  readonly meaning: string;
  readonly run: (store: Store) => void;
}

function after<T>(current: T, values: readonly T[]): T {
  return values[(values.indexOf(current) + 1) % values.length];
}

export function toggleTable(store: Store): void {
  store.update({ table: store.view.table === 'shown' ? 'hidden' : 'shown' });
}

export function toggleTheme(store: Store): void {
  store.update({ theme: store.theme === 'dark' ? 'light' : 'dark' });
}

/** Undoes one thing a press, the most passing first. */
function clear(store: Store): void {
  const field = (['search', 'function', 'spread', 'zoom', 'range'] as const).find(
    (name) => store.view[name],
  );
  if (field) store.update({ [field]: '' });
}

const GRAPH_KEYS = [
  ['← ↑ ↓ →', 'Move between boxes, or rows of the table'],
  ['Enter', 'Zoom in to the box'],
  ['Space', "Choose the box's function"],
  ['Backspace', 'Zoom out a step'],
  ['← →', "On an end of the timeline's range: move it, and with Shift farther"],
];

const SHORTCUTS: readonly Shortcut[] = [
  { key: '0', meaning: 'Zoom out fully', run: (store) => store.update({ zoom: '' }) },
  {
    key: 'Escape',
    meaning: 'Clear the search, then the choice, the zoom and the range',
    run: clear,
  },
  {
    key: '/',
    meaning: 'Search',
    run: () => document.querySelector<HTMLInputElement>('#search')?.select(),
  },
  {
    key: 'i',
    meaning: 'Top down or inverted',
    run: (store) => store.update({ direction: store.boxes.inverted ? 'top-down' : 'inverted' }),
  },
  {
    key: 'f',
    meaning: 'All, Lua or native frames',
    run: (store) =>
      store.choices.hasLanguages && store.update({ frames: after(store.view.frames, FRAME_VIEWS) }),
  },
  {
    key: 'g',
    meaning: 'Group by request, fiber or instance',
    run: (store) => store.update({ by: after(store.view.by, ['', ...store.choices.labels]) }),
  },
  {
    key: 'l',
    meaning: 'Functions or their lines',
    run: (store) =>
      store.choices.hasLines &&
      store.update({ lines: after(store.view.lines, ['joined', 'apart']) }),
  },
  {
    key: 's',
    meaning: 'Next VM state',
    run: (store) => store.update({ state: after(store.view.state, ['', ...store.choices.states]) }),
  },
  {
    key: 'm',
    meaning: 'Next metric',
    run: (store) => store.update({ metric: after(store.view.metric, store.choices.metrics) }),
  },
  {
    key: 'r',
    meaning: 'Type a range',
    run: () => document.querySelector<HTMLInputElement>('#range')?.select(),
  },
  {
    key: 'c',
    meaning: 'Recorded or estimated callers',
    run: (store) =>
      store.choices.canEstimate &&
      store.update({ callers: after(store.view.callers, ['recorded', 'estimated']) }),
  },
  { key: 't', meaning: 'Show or hide the table', run: toggleTable },
  { key: 'd', meaning: 'Light or dark', run: toggleTheme },
  { key: '?', meaning: 'This list', run: showHelp },
];

export function showHelp(): void {
  const rows = [...GRAPH_KEYS, ...SHORTCUTS.map(({ key, meaning }) => [key, meaning])].flatMap(
    ([key, meaning]) => [html('dt', {}, html('kbd', {}, key)), html('dd', {}, meaning)],
  );
  const dialog: HTMLDialogElement = html(
    'dialog',
    { 'aria-label': 'Keys' },
    html('h2', {}, 'Keys'),
    html('dl', {}, ...rows),
    button({}, () => dialog.close(), 'Close'),
  );
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/** Whether the key was used. A control that has the focus keeps the keys that mean something to it. */
function handle(event: KeyboardEvent, store: Store, graph: FlameGraph): boolean {
  const { key } = event;
  const target = event.target as HTMLElement;
  if (target.closest('dialog')) return false;
  // In a menu, a letter picks the entry that starts with it.
  if (target.matches('select') && key.length === 1) return false;
  if (target.matches('#search, #range')) {
    if (key !== 'Escape' && key !== 'Enter') return false;
    graph.focus();
    if (key === 'Escape') store.update({ [target.id]: '' });
    return true;
  }
  const shortcut = SHORTCUTS.find((candidate) => candidate.key === key);
  if (shortcut) {
    shortcut.run(store);
    return true;
  }
  const isControl = target.matches('button, summary') && (key === 'Enter' || key === ' ');
  const movesItself = target.closest('select, .pane, .divider') && key !== 'Backspace';
  return !isControl && !movesItself && graph.handleKey(key);
}

export function listenToKeys(store: Store, graph: FlameGraph): void {
  addEventListener(
    'keydown',
    (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
      if (handle(event, store, graph)) event.preventDefault();
    },
    { signal: store.signal },
  );
}
