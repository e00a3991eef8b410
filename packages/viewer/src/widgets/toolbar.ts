import type { VmState } from '@ljprof/base';
import { metricInfo } from '@ljprof/profile';
import { nameOf, shareOf, summaryOf } from '@ljprof/views';
import { showHelp, toggleTable, toggleTheme } from '../state/keys';
import type { Store } from '../state/store';
import { menu, segments, toggle } from './controls';
import { button, html, icon } from './dom';
import { cutAtStart } from './names';

const STATE_MEANINGS: Readonly<Record<VmState, string>> = {
  INTERP: 'interpreter',
  LFUNC: 'Lua function',
  FFUNC: 'builtin',
  CFUNC: 'C function',
  GC: 'collector',
  EXIT: 'trace exit',
  RECORD: 'JIT recorder',
  OPT: 'JIT optimizer',
  ASM: 'JIT assembler',
  TRACE: 'compiled code',
};

const ICONS = {
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3 14 14',
  table: 'M2 3h12v10H2zM10 3v10',
  theme: 'M13.5 9.5a5.7 5.7 0 1 1-7-7 5 5 0 0 0 7 7z',
  help: 'M5.5 5.8a2.5 2.5 0 1 1 3.7 2.2C8.4 8.5 8 9 8 10M8 12.7v.1',
};

function matchedText({ marks, matches, graph }: Store): string {
  if (!matches) return typeof marks === 'string' ? marks : '';
  const { total, totalBefore } = matches.amounts;
  return total + totalBefore === 0 ? 'No match' : shareOf(graph, matches.amounts);
}

function searchBox(store: Store): HTMLElement {
  const input = html('input', {
    id: 'search',
    type: 'text',
    role: 'searchbox',
    placeholder: 'Search text or /pattern/',
    'aria-label': 'Search',
    autocomplete: 'off',
    spellcheck: 'false',
  });
  const matched = html('output', { for: 'search', 'aria-label': 'Matched' });
  input.addEventListener('input', () => store.update({ search: input.value }));
  store.subscribe(() => {
    if (input.value !== store.view.search) input.value = store.view.search;
    matched.textContent = matchedText(store);
    matched.title = 'The stacks that have a match';
  });
  return html('label', { class: 'search' }, icon(ICONS.search), input, matched);
}

function iconButton(name: keyof typeof ICONS, label: string, onClick: () => void): HTMLElement {
  return button({ class: 'plain', title: label, 'aria-label': label }, onClick, icon(ICONS[name]));
}

/** A path says most at its end, and each side of a comparison gets its share of the room. */
function heading({ data: { title }, profile, baseline }: Store): HTMLElement {
  const sides = title.split(' → ');
  if (baseline && sides.length === 2) {
    const [before, after] = sides.map((side) => cutAtStart(side));
    return html('h1', { title, class: 'sides' }, before, html('span', {}, ' → '), after);
  }
  return html('h1', { title }, title === nameOf(profile) ? cutAtStart(title) : title);
}

export function header(store: Store, actions: readonly HTMLElement[]): HTMLElement {
  const summary = html('p', { class: 'summary' });
  store.subscribe(() => (summary.textContent = summaryOf(store.graph)));
  return html(
    'header',
    {},
    heading(store),
    summary,
    actions.length > 0 && html('div', { class: 'actions' }, ...actions),
    iconButton('table', 'Show or hide the table (t)', () => toggleTable(store)),
    iconButton('theme', 'Light or dark (d)', () => toggleTheme(store)),
    iconButton('help', 'Keys (?)', showHelp),
  );
}

export function toolbar(store: Store): HTMLElement {
  const { metrics, states, labels, hasLines, hasLanguages, canEstimate, canShowTime } =
    store.choices;
  const metricOptions = metrics.map(
    (metric) => [metric, metricInfo(store.profile, metric).label] as const,
  );
  const stateOptions = states.map(
    (state) => [state, `${state}: ${STATE_MEANINGS[state]}`] as const,
  );
  const labelOptions = labels.map((label) => [label, `By ${label}`] as const);
  const unit = segments(store, 'unit', 'Unit', [
    ['samples', 'Samples'],
    ['time', 'Time'],
  ]);
  store.subscribe(() => (unit.hidden = store.graph.unit !== 'samples'));
  return html(
    'div',
    { class: 'toolbar' },
    metrics.length > 1 && menu(store, 'metric', 'Metric', metricOptions),
    segments(store, 'direction', 'Direction', [
      ['top-down', 'Top down'],
      ['inverted', 'Inverted'],
    ]),
    labels.length > 0 && menu(store, 'by', 'Group by', [['', 'Not grouped'], ...labelOptions]),
    hasLanguages &&
      segments(store, 'frames', 'Frames', [
        ['all', 'All frames'],
        ['lua', 'Lua'],
        ['native', 'Native'],
      ]),
    hasLines &&
      toggle(
        store,
        'lines',
        ['joined', 'apart'],
        'Lines',
        'A box for each line that runs or calls (l)',
      ),
    states.length > 0 && menu(store, 'state', 'VM state', [['', 'All VM states'], ...stateOptions]),
    canEstimate &&
      segments(store, 'callers', 'Callers', [
        ['recorded', 'Recorded'],
        ['estimated', 'Estimated callers'],
      ]),
    canShowTime && unit,
    store.baseline &&
      segments(store, 'compare', 'Compare', [
        ['shares', 'Shares'],
        ['amounts', 'Amounts'],
      ]),
    searchBox(store),
  );
}
