import { formatBytes, formatCount } from '@ljprof/base';
import { HOW_TO_RECORD_LEAKS, resample, TOO_SHORT } from '@ljprof/views';
import { findLeaks, type Frame, type Leak, type Leaks, type Profile } from '@ljprof/profile';
import type { Store } from '../state/store';
import { changeWatcher, html, svg } from '../widgets/dom';
import { FunctionRows, nameCell } from './rows';

const SPARKLINE = { width: 56, height: 14, points: 29 };
const COLUMNS = { Site: 'name', Bytes: 'number', Blocks: 'number', Trend: 'trend' };

function verdictOf({ heap }: Profile, { sites }: Leaks): string {
  if (sites.length === 0) return 'nothing outlived the collector';
  if (!heap) return 'what outlived the collector, in all the recordings together';
  return heap.leaks.method === 'collection'
    ? 'still live after the full collection that ends the recording'
    : `live blocks older than ${formatBytes(heap.leaks.minimumAge)} of allocation, which the collector left alone`;
}

/** A site's live bytes over the recording. It is blank where they were not kept. */
function sparkline({ heap, frames }: Profile, site: Frame): SVGElement {
  const { width, height, points } = SPARKLINE;
  const live = heap?.sites.find(({ frame }) => frames[frame] === site)?.live;
  const series = heap && live ? resample(heap.timeline.time, live, points, Math.min) : [];
  const highest = Math.max(...series, 1);
  const line = series.map(
    (bytes, index) =>
      `${(index * width) / (points - 1)},${1 + (height - 2) * (1 - bytes / highest)}`,
  );
  const attributes = { class: 'sparkline', width, height, 'aria-hidden': 'true' };
  return svg('svg', attributes, svg('polyline', { points: line.join(' ') }));
}

function leakTable(store: Store, sites: readonly Leak[]): HTMLElement {
  const { profile } = store;
  const code = profile.frames.filter(({ kind }) => kind !== 'group');
  const frames = new Map(code.map((frame) => [frame.name, frame]));
  const rows = new FunctionRows<Leak & { frame: Frame }>(
    store,
    ({ frame, bytes, blocks, trend }) => [
      nameCell(frame, store.graph),
      html('td', { class: 'number' }, formatBytes(bytes)),
      html('td', { class: 'number' }, formatCount(blocks)),
      html(
        'td',
        { class: `trend ${trend}` },
        sparkline(profile, frame),
        trend !== 'unknown' && trend,
      ),
    ],
  );
  rows.show(sites.map((leak) => ({ ...leak, frame: frames.get(leak.name) as Frame })));
  const changed = changeWatcher();
  store.subscribe(() => changed(store.view.function) && rows.markChosen());
  return rows.table(
    'Leaks',
    Object.entries(COLUMNS).map(([label, kind]) => html('th', { class: kind }, label)),
  );
}

export function leaksPane(store: Store): HTMLElement {
  const leaks = findLeaks(store.profile);
  const verdict = leaks.conclusive ? verdictOf(store.profile, leaks) : 'not conclusive';
  return html(
    'section',
    { class: 'pane leaks', 'aria-label': 'Leaks' },
    html('h2', {}, 'Leaks', html('span', {}, verdict)),
    !leaks.conclusive && html('p', {}, `${TOO_SHORT} ${HOW_TO_RECORD_LEAKS}`),
    leaks.sites.length > 0 && html('div', { class: 'listing' }, leakTable(store, leaks.sites)),
  );
}
