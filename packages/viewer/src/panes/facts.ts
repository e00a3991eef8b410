import type { Profile } from '@ljprof/profile';
import { factTables } from '@ljprof/views';
import { html } from '../widgets/dom';
import { prose } from '../widgets/prose';

const MOST_ROWS = 200;

function rowOf(cells: readonly string[]): HTMLElement {
  return html('tr', {}, ...cells.map((text) => html('td', {}, ...prose(text))));
}

/** A line for each table of facts about the process, which a click opens. */
export function factsPane(profile: Profile): HTMLElement | undefined {
  const tables = factTables(profile).map(({ title, summary, note, rows }) =>
    html(
      'details',
      {},
      html('summary', {}, html('strong', {}, title), ` ${summary}`),
      note && html('p', {}, note),
      html('table', { 'aria-label': title }, ...rows.slice(0, MOST_ROWS).map(rowOf)),
      rows.length > MOST_ROWS && html('p', {}, `And ${rows.length - MOST_ROWS} more.`),
    ),
  );
  return tables.length > 0 ? html('section', { class: 'pane facts' }, ...tables) : undefined;
}
