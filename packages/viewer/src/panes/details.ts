import { type Frame, hasLuaFile } from '@ljprof/profile';
import { amountsOfFunction, type FunctionAmounts, measureOf, shareOf } from '@ljprof/views';
import { card } from '../graph/tooltip';
import type { Store } from '../state/store';
import { button, changeWatcher, html, icon, setChildren } from '../widgets/dom';
import { prose } from '../widgets/prose';
import { jitCard } from './jit-card';
import { neighboursOf } from './neighbours';
import { amountCell, FunctionRows, type List, nameCell } from './rows';
import { textOf } from './source';

const CLOSE_ICON = 'M4 4l8 8M12 4l-8 8';
const HEADINGS = {
  function: ['Callers', 'Callees'],
  site: ['Part of', 'Made of'],
  holder: ['Held by', 'Holds'],
};

function neighbourTable(
  store: Store,
  label: string,
  entries: List<FunctionAmounts>,
): HTMLElement | undefined {
  if (entries.length === 0) return undefined;
  const rows = new FunctionRows<FunctionAmounts>(store, (entry) => [
    nameCell(entry.frame, store.graph),
    amountCell(store.graph, entry, 'total'),
  ]);
  rows.show(entries);
  return rows.table(label, [html('th', { class: 'name' }, label), html('th', { class: 'amount' })]);
}

/** Why the graph has nothing of a function. */
function absence(store: Store, frame: Frame): HTMLElement {
  const { kind } = frame;
  const { view, bounds, graph } = store;
  if (
    view.frames !== 'all' &&
    kind !== 'group' &&
    (kind === 'native') === (view.frames === 'lua')
  ) {
    const showAll = (): void => store.update({ frames: 'all' });
    const text = `Hidden, since only ${view.frames === 'lua' ? 'Lua' : 'native'} frames are shown. `;
    return html('p', {}, text, button({ class: 'link' }, showAll, 'Show all frames'));
  }
  if (view.lines === 'apart' && hasLuaFile(frame) && frame.line === frame.functionLine)
    return html('p', {}, 'With Lines on, its figures are those of each of its lines.');
  const limits = [bounds && 'range', view.state && 'VM state'].filter(Boolean).join(' and ');
  return html('p', {}, `${measureOf(graph)}: none${limits && ` in this ${limits}`}.`);
}

/** Tarantool's own modules are in its binary, so no folder has them. */
function lacksSource(store: Store, frame: Frame): boolean {
  return hasLuaFile(frame) && !frame.file.startsWith('builtin/') && !textOf(store, frame);
}

/**
 * The chosen function's figures, callers and callees. `leave` takes the focus when they go, and
 * `sourceAdvice` says how this page gets source.
 */
export function details(store: Store, leave: () => void, sourceAdvice: string): HTMLElement {
  const element = html('section', { class: 'pane details', 'aria-label': 'Chosen function' });
  const changed = changeWatcher();
  store.subscribe(() => {
    const { graph, chosen } = store;
    if (!changed(graph, chosen)) return;
    const hadFocus = element.contains(document.activeElement);
    const entry = chosen && amountsOfFunction(graph, chosen);
    if (!entry && hadFocus) leave();
    element.hidden = !entry;
    if (!entry) return;
    const { callers, callees, outermost } = neighboursOf(graph, entry.frame);
    const [above, below] = HEADINGS[graph.subject];
    const close = { class: 'plain close', title: 'Close', 'aria-label': 'Close' };
    setChildren(
      element,
      button(close, () => store.choose(undefined), icon(CLOSE_ICON)),
      card(graph, entry),
      jitCard(store, entry.frame),
      entry.total + entry.totalBefore === 0 && absence(store, entry.frame),
      lacksSource(store, entry.frame) && html('p', { class: 'hint' }, ...prose(sourceAdvice)),
      neighbourTable(store, above, callers),
      graph.subject === 'function' &&
        entry.frame.kind !== 'group' &&
        outermost.total + outermost.totalBefore > 0 &&
        html('p', { class: 'hint' }, `With no recorded caller: ${shareOf(graph, outermost)}`),
      neighbourTable(store, below, callees),
    );
    element.scrollTop = 0;
    if (hadFocus) element.querySelector<HTMLElement>('tbody tr')?.focus({ preventScroll: true });
    if (hadFocus && !element.contains(document.activeElement)) leave();
  });
  return element;
}
