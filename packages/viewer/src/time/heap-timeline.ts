import { formatBytes } from '@ljprof/base';
import type { HeapSummary, HeapTimeline } from '@ljprof/profile';
import { hideTooltip, showTooltip } from '../graph/tooltip';
import type { Store } from '../state/store';
import { keyOf } from '../state/zoom';
import { changeWatcher, chip, html, setChildren, svg } from '../widgets/dom';
import { rangeBrush, rangeControls } from './range';

const MARGIN = { top: 24, right: 14, bottom: 22, left: 62 };
const DOT_RADIUS = 3.5;
/** The least room between two ticks, in pixels. */
const TICK_SPACING = { across: 90, up: 22 };

/** Multiples of a power of two, which are round in KiB and MiB, from 0 up to `end`. */
function ticksTo(end: number, most: number): number[] {
  const exponent = Math.min(
    Math.ceil(Math.log2(end / Math.max(most, 1))),
    Math.floor(Math.log2(end)),
  );
  const step = 2 ** Math.max(exponent, 0);
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, index) => index * step);
}

function tickText(bytes: number): string {
  return bytes === 0 ? '0' : formatBytes(bytes).replace(/\.0+ /, ' ');
}

/** The heap's points, with its peak among them. */
function pointsOf({ time, live, peak }: HeapTimeline): [number, number][] {
  const points = time.map((moment, index): [number, number] => [moment, live[index]]);
  const next = time.findIndex((moment) => moment >= peak.time);
  points.splice(next < 0 ? points.length : next, 0, [peak.time, peak.live]);
  return points;
}

function chart(
  timeline: HeapTimeline,
  site: readonly number[] | undefined,
  { clientWidth: width, clientHeight: height }: HTMLElement,
): SVGElement {
  const { time, peak } = timeline;
  const end = Math.max(time.at(-1) ?? 0, 1);
  const highest = Math.max(peak.live, 1);
  const [right, floor] = [width - MARGIN.right, height - MARGIN.bottom];
  const x = (moment: number): number => MARGIN.left + (moment / end) * (right - MARGIN.left);
  const y = (bytes: number): number => floor - (bytes / highest) * (floor - MARGIN.top);
  const curve = (name: string, points: [number, number][]): SVGElement => {
    const line = points.map(([moment, bytes]) => `${x(moment)},${y(bytes)}`).join(' ');
    const area = `${x(0)},${floor} ${line} ${right},${floor}`;
    return svg(
      'g',
      { class: name },
      svg('polygon', { points: area }),
      svg('polyline', { points: line }),
    );
  };
  const label = (at: number, level: number, anchor: string, text: string): SVGElement =>
    svg('text', { x: at, y: level, 'text-anchor': anchor }, text);

  const peakText = `Peak ${formatBytes(peak.live)}`;
  const peakAnchor = peak.time > end * 0.85 ? 'end' : peak.time < end * 0.15 ? 'start' : 'middle';
  const element = svg(
    'svg',
    { width, height, role: 'img', 'aria-label': `Live bytes over the recording. ${peakText}.` },
    ...ticksTo(highest, (floor - MARGIN.top) / TICK_SPACING.up).flatMap((bytes) => [
      svg('line', { x1: MARGIN.left, x2: right, y1: y(bytes), y2: y(bytes) }),
      label(MARGIN.left - 8, y(bytes) + 4, 'end', tickText(bytes)),
    ]),
    ...ticksTo(end, (right - MARGIN.left) / TICK_SPACING.across).map((moment) =>
      label(x(moment), floor + 16, moment > end * 0.95 ? 'end' : 'middle', tickText(moment)),
    ),
    curve('whole', pointsOf(timeline)),
    site &&
      curve(
        'site',
        time.map((moment, index) => [moment, site[index]]),
      ),
    svg(
      'g',
      { class: 'peak' },
      svg('circle', { cx: x(peak.time), cy: y(peak.live), r: DOT_RADIUS }),
      label(x(peak.time), y(peak.live) - 9, peakAnchor, peakText),
    ),
  );
  return element;
}

/** Of the points nearest the pointer, the highest, so that the peak's dot reads as the peak. */
function readingAt(
  timeline: HeapTimeline,
  site: readonly number[] | undefined,
  share: number,
  width: number,
): string {
  const end = timeline.time.at(-1) || 1;
  const distanceOf = ([moment]: [number, number]): number => Math.abs(moment / end - share) * width;
  const points = pointsOf(timeline);
  const reach = Math.max(DOT_RADIUS, Math.min(...points.map(distanceOf)));
  const [moment, live] = points
    .filter((point) => distanceOf(point) <= reach)
    .reduce((a, b) => (b[1] > a[1] ? b : a));
  const ofSite = site?.[timeline.time.indexOf(moment)];
  const part = ofSite === undefined ? '' : `, ${formatBytes(ofSite)} of it from the chosen site`;
  return `After ${formatBytes(moment)} allocated: ${formatBytes(live)} live${part}`;
}

/** The live heap over the recording, and the chosen site's part in it. */
export function heapTimeline(store: Store, heap: HeapSummary): HTMLElement {
  const { profile } = store;
  const { order } = profile;
  const title = html('h2');
  const picture = html('div');
  const area = order
    ? rangeBrush(store, order, { from: 0, to: order.length })
    : html('div', { class: 'brush' });
  area.style.inset = `${MARGIN.top}px ${MARGIN.right}px ${MARGIN.bottom}px ${MARGIN.left}px`;
  const plot = html('div', { class: 'plot' }, picture, area);
  const chosenSite = (): HeapSummary['sites'][number] | undefined => {
    const key = store.view.suspect || (store.chosen && keyOf(store.chosen));
    return heap.sites.find(({ frame }) => keyOf(profile.frames[frame]) === key);
  };

  const draw = (): void => {
    const site = chosenSite();
    const key = site?.live && html('span', {}, chip('lua-hot'), profile.frames[site.frame].name);
    setChildren(title, 'Live heap', html('span', {}, 'of all sites, over bytes allocated'), key);
    if (plot.clientWidth > 0) setChildren(picture, chart(heap.timeline, site?.live, plot));
  };
  plot.addEventListener('pointerleave', hideTooltip);
  plot.addEventListener('pointermove', ({ clientX, clientY }) => {
    const { left, width } = area.getBoundingClientRect();
    showTooltip(
      readingAt(heap.timeline, chosenSite()?.live, (clientX - left) / width, width),
      clientX,
      clientY,
    );
  });
  const changed = changeWatcher();
  store.subscribe(() => changed(store.chosen, store.view.suspect) && draw());
  new ResizeObserver(draw).observe(plot);
  const head = html('div', { class: 'timeline-head' }, title, order && rangeControls(store));
  return html('section', { class: 'pane timeline', 'aria-label': 'Heap timeline' }, head, plot);
}
