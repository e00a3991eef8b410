import { formatBytes, formatCount } from '@ljprof/base';
import {
  filterProfile,
  findLeaks,
  type Frame,
  type Leak,
  placedSuspects,
  type PlacedSuspect,
  type Profile,
} from '@ljprof/profile';
import {
  doubtTexts,
  howFoundText,
  leakVerdict,
  resample,
  scopeText,
  suspectSentences,
  suspectTitle,
  trendText,
} from '@ljprof/views';
import type { Store } from '../state/store';
import { changeWatcher, html, setChildren, svg } from '../widgets/dom';
import { prose } from '../widgets/prose';
import { FunctionRows, keepInView, nameCell } from './rows';

const SPARKLINE = { width: 56, height: 14, points: 29 };
const COLUMNS = {
  'Outlived the collector': 'name',
  Bytes: 'number',
  Blocks: 'number blocks',
  Trend: 'trend',
};

/** A site's live bytes over the recording. It is blank where they were not kept. */
function sparkline({ heap, frames }: Profile, site: Frame): SVGElement {
  const { width, height, points } = SPARKLINE;
  const live = heap?.sites.find(({ frame }) => frames[frame].name === site.name)?.live;
  const series = heap && live ? resample(heap.timeline.time, live, points, Math.min) : [];
  const highest = Math.max(...series, 1);
  const line = series.map(
    (bytes, index) =>
      `${(index * width) / (points - 1)},${1 + (height - 2) * (1 - bytes / highest)}`,
  );
  const attributes = { class: 'sparkline', width, height, 'aria-hidden': 'true' };
  return svg('svg', attributes, svg('polyline', { points: line.join(' ') }));
}

function suspectCell(suspect: PlacedSuspect): HTMLElement {
  return html(
    'td',
    { class: 'suspect' },
    html('strong', { class: suspect.young ? undefined : 'growing' }, suspectTitle(suspect)),
    ...prose(` ${suspectSentences(suspect).join(' ')}`),
  );
}

function leakCells({ profile, graph }: Store, leak: Leak & { frame: Frame }): HTMLElement[] {
  const { frame, bytes, blocks, trend } = leak;
  const text = trendText(leak);
  return [
    nameCell(frame, graph),
    html('td', { class: 'number' }, formatBytes(bytes)),
    html('td', { class: 'number blocks' }, formatCount(blocks)),
    html(
      'td',
      { class: `trend ${trend}`, title: text },
      sparkline(profile, frame),
      text !== 'unknown' && text,
    ),
  ];
}

/** The suspects, and then all that outlived the collector. It follows the range, and no other choice. */
export function leaksPane(store: Store): HTMLElement {
  const code = store.profile.frames.filter(({ kind }) => kind !== 'group');
  const frames = new Map(code.map((frame) => [frame.name, frame]));
  // A click shows the line to look at, which for a block made in C is the likely one.
  const suspectRows = new FunctionRows<{ frame: Frame; suspect: Frame; finding: PlacedSuspect }>(
    store,
    ({ finding }) => [suspectCell(finding)],
  );
  const siteRows = new FunctionRows<Leak & { frame: Frame }>(store, (leak) =>
    leakCells(store, leak),
  );
  const suspectTable = suspectRows.table('Suspects', []);
  const siteTable = siteRows.table(
    'Leaks',
    Object.entries(COLUMNS).map(([label, kind]) => html('th', { class: kind }, label)),
  );
  const [title, advice] = [html('h2'), html('div')];
  const [method, scope] = [html('p', { class: 'hint' }), html('p')];
  const listing = html('div', { class: 'listing' }, advice, suspectTable, method, siteTable, scope);

  const rangeChanged = changeWatcher();
  const choiceChanged = changeWatcher();
  store.subscribe(() => {
    if (rangeChanged(store.view.range)) {
      const profile = filterProfile(store.profile, { range: store.bounds && store.view.range });
      const leaks = findLeaks(profile);
      setChildren(title, 'Leaks', html('span', {}, leakVerdict(profile, leaks)));
      const growth = leaks.growth?.map(({ evidence }) => evidence) ?? [];
      const doubts = leaks.conclusive ? [] : doubtTexts(profile);
      setChildren(advice, ...[...growth, ...doubts].map((text) => html('p', {}, ...prose(text))));
      method.textContent = leaks.sites.length > 0 ? howFoundText(profile) : '';
      scope.textContent = scopeText(profile, leaks) ?? '';
      suspectRows.show(
        placedSuspects(profile).map((finding) => ({
          frame: finding.likelyFrame ?? finding.frame,
          suspect: finding.frame,
          finding,
        })),
      );
      siteRows.show(
        leaks.sites.map((leak) => ({ ...leak, frame: frames.get(leak.name) as Frame })),
      );
      suspectTable.hidden = leaks.suspects.length === 0;
      siteTable.hidden = leaks.sites.length === 0;
    }
    if (!choiceChanged(store.view.function, store.view.suspect)) return;
    for (const row of [suspectRows.markChosen(), siteRows.markChosen()])
      if (row === document.activeElement) keepInView(row);
  });
  return html('section', { class: 'pane leaks', 'aria-label': 'Leaks' }, title, listing);
}
