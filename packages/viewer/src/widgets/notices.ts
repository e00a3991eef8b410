import { formatPlural } from '@ljprof/base';
import { graphNotices, mergedInputs, type Notice } from '@ljprof/views';
import type { Store } from '../state/store';
import { changeWatcher, html, setChildren } from './dom';
import { prose } from './prose';

const SHOWN_AT_ONCE = 2;
/** More than fit on a line. */
const MOST_NAMES = 40;

function line({ kind, text }: Notice): HTMLElement {
  const isWarning = kind === 'loss' || kind === 'warning';
  return html(
    'p',
    { class: isWarning ? 'notice warning' : 'notice', role: 'alert' },
    ...prose(text),
  );
}

function linkNotices({ history: { refused } }: Store): Notice[] {
  const text = `The link asks for ${refused.join(' and ')}, which this page does not have.`;
  return refused.length > 0 ? [{ kind: 'warning', text }] : [];
}

/** What went into a merge. The first names are in sight, and a click shows them all. */
export function inputLists({ profile, baseline }: Store): HTMLElement[] {
  return mergedInputs(profile, baseline).map(({ title, names }) =>
    html(
      'details',
      { class: 'inputs' },
      html('summary', {}, title, html('span', {}, `: ${names.slice(0, MOST_NAMES).join(', ')}`)),
      html('p', {}, names.join('\n')),
    ),
  );
}

/** What the command would say of the profile as it is shown. The toolbar's own choices need no notice. */
export function notices(store: Store): HTMLElement {
  const element = html('div', { class: 'notices' });
  const changed = changeWatcher();
  const textChanged = changeWatcher();
  store.subscribe(() => {
    const { shown, shownBaseline, profile, baseline, view } = store;
    if (!changed(shown, view.metric, view.compare, store.history.refused.join())) return;
    const own = { filters: profile.filters, warnings: profile.warnings };
    const all = graphNotices(
      { ...shown, ...own, order: profile.order },
      {
        metric: view.metric,
        absolute: view.compare === 'amounts',
        baseline: baseline &&
          shownBaseline && {
            ...shownBaseline,
            filters: baseline.filters,
            warnings: baseline.warnings,
          },
      },
    );
    all.unshift(...linkNotices(store));
    if (!textChanged(JSON.stringify(all))) return;
    const rest = all.length > SHOWN_AT_ONCE + 1 ? all.splice(SHOWN_AT_ONCE) : [];
    const summary = html(
      'summary',
      { class: 'notice' },
      `and ${formatPlural(rest.length, 'more warning')}`,
    );
    setChildren(
      element,
      ...all.map(line),
      rest.length > 0 && html('details', {}, summary, ...rest.map(line)),
    );
  });
  return element;
}
