import { formatPlural } from '@ljprof/base';
import { graphNotices, type Notice } from '@ljprof/views';
import type { Store } from '../state/store';
import { changeWatcher, html, setChildren } from './dom';

const SHOWN_AT_ONCE = 2;

function line({ kind, text }: Notice): HTMLElement {
  const isWarning = kind === 'loss' || kind === 'warning';
  return html('p', { class: isWarning ? 'notice warning' : 'notice', role: 'alert' }, text);
}

/** What the command would say of the profile as it is shown. The toolbar's own choices need no notice. */
export function notices(store: Store): HTMLElement {
  const element = html('div', { class: 'notices' });
  const changed = changeWatcher();
  const textChanged = changeWatcher();
  store.subscribe(() => {
    const { shown, shownBaseline, profile, baseline, view } = store;
    if (!changed(shown, view.metric)) return;
    const own = { filters: profile.filters, warnings: profile.warnings };
    const all = graphNotices(
      { ...shown, ...own, order: profile.order },
      {
        metric: view.metric,
        absolute: store.data.absolute,
        baseline: baseline &&
          shownBaseline && {
            ...shownBaseline,
            filters: baseline.filters,
            warnings: baseline.warnings,
          },
      },
    );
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
