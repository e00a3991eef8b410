import { formatBytes, formatCount } from '@ljprof/formats/numbers';
import type { Frame, HeapSummary, LeakVerdict, Profile, SiteHistory } from '@ljprof/profile';
import { changeWatcher, html, svg } from './dom';
import { FunctionRows, nameCell } from './rows';
import type { Store } from './store';

interface Leak {
  readonly frame: Frame;
  readonly history: SiteHistory | undefined;
  bytes: number;
  blocks: number;
}

function verdictText({ conclusive, method, minimumAge }: LeakVerdict, found: boolean): string {
  if (!conclusive) {
    return 'This recording is too short to tell a leak from garbage. Record for longer, or call collectgarbage() before stopping.';
  }
  if (!found) return 'Nothing outlived the collector.';
  return method === 'collection'
    ? 'Still live after the full collection that ends the recording.'
    : `Still live after ${formatBytes(minimumAge)} more was allocated, by when garbage is freed.`;
}

/** The sites whose blocks outlived the collector, largest first. */
function leaksOf({ frames, stacks, rows, values }: Profile, heap: HeapSummary): Leak[] {
  const histories = new Map(heap.sites.map((site) => [site.frame, site]));
  const leaks = new Map<number, Leak>();
  values.survived_space?.forEach((bytes, row) => {
    if (bytes === 0) return;
    const site = stacks.frame[rows.stack[row]];
    const history = histories.get(site);
    const leak = leaks.get(site) ?? { frame: frames[site], history, bytes: 0, blocks: 0 };
    leak.bytes += bytes;
    leak.blocks += values.survived_objects?.[row] ?? 0;
    leaks.set(site, leak);
  });
  return [...leaks.values()].sort((a, b) => b.bytes - a.bytes);
}

function sparkline(live: readonly number[], time: readonly number[]): SVGElement {
  const [end, highest] = [Math.max(...time, 1), Math.max(...live, 1)];
  const points = live.map(
    (bytes, index) => `${(56 * time[index]) / end},${13 - (12 * bytes) / highest}`,
  );
  const attributes = { class: 'sparkline', width: 56, height: 14, 'aria-hidden': 'true' };
  return svg('svg', attributes, svg('polyline', { points: points.join(' ') }));
}

export function leaksPane(store: Store, heap: HeapSummary): HTMLElement {
  const leaks = leaksOf(store.profile, heap);
  const rows = new FunctionRows<Leak>(store, ({ frame, bytes, blocks, history }) => [
    nameCell(frame, store.graph),
    html('td', { class: 'number' }, formatBytes(bytes)),
    html('td', { class: 'number' }, formatCount(blocks)),
    html(
      'td',
      { class: `trend ${history?.trend}` },
      history?.live && sparkline(history.live, heap.timeline.time),
      history && history.trend !== 'unknown' && history.trend,
    ),
  ]);
  rows.show(leaks);
  const changed = changeWatcher();
  store.subscribe(() => changed(store.chosen) && rows.markChosen());
  const columns = Object.entries({
    Site: 'name',
    Bytes: 'number',
    Blocks: 'number',
    Trend: 'trend',
  });
  const headings = columns.map(([label, kind]) => html('th', { class: kind }, label));
  const table = html(
    'table',
    { role: 'grid', 'aria-label': 'Leaks' },
    html('thead', {}, html('tr', {}, ...headings)),
    rows.element,
  );
  return html(
    'section',
    { class: 'pane leaks', 'aria-label': 'Leaks' },
    html('h2', {}, 'Leaks'),
    html('p', {}, verdictText(heap.leaks, leaks.length > 0)),
    leaks.length > 0 && html('div', { class: 'listing' }, table),
  );
}
