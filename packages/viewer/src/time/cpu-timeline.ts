import { formatShare, type VmState } from '@ljprof/base';
import {
  type Burst,
  groupFunctions,
  type Order,
  OUTSIDE_LUA_FRAME,
  type Profile,
  rowsUnder,
  TimeSlices,
  totalOf,
} from '@ljprof/profile';
import { axisName, indexOfFunction, positionText, type Swatch } from '@ljprof/views';
import { hideTooltip, showTooltip } from '../graph/tooltip';
import type { Store } from '../state/store';
import { keyOf } from '../state/zoom';
import { button, changeWatcher, chip, html, setChildren, svg } from '../widgets/dom';
import { shortName } from '../widgets/names';
import { rangeBrush, rangeControls } from './range';
import { stallLink, stallMarks } from './stall-marks';

const MOST_SLICES = 240;
/** With fewer samples to a slice, the chart shows only chance. */
const SAMPLES_A_SLICE = 12;
const ROUNDS_A_SLICE = 12;

/** From the floor up, in the colours of the frames that they run. */
const LAYERS: readonly { label: string; swatch: Swatch; states: readonly VmState[] }[] = [
  { label: 'Compiled', swatch: 'trace', states: ['TRACE'] },
  { label: 'Lua', swatch: 'lua', states: ['LFUNC'] },
  { label: 'Builtins', swatch: 'builtin', states: ['FFUNC'] },
  { label: 'C', swatch: 'native', states: ['CFUNC'] },
  { label: 'Collector', swatch: 'vm', states: ['GC'] },
  { label: 'Compiler', swatch: 'vm-hot', states: ['EXIT', 'RECORD', 'OPT', 'ASM'] },
  { label: 'Other', swatch: 'group-hot', states: ['INTERP'] },
];

interface Layer {
  readonly label: string;
  readonly swatch: Swatch;
  readonly values: Float64Array;
}

/** `slices` are of clock time if the profile has that, and then what did not run has a layer too. */
function layersOf(profile: Profile, slices: TimeSlices, count: number): Layer[] {
  if (!profile.values.wall) return stateLayers(slices);
  const { interval = 0 } = profile;
  // From inside, the samples have the CPU of the other threads too.
  const isOwn = rowsUnder(profile, ({ name }) => name === OUTSIDE_LUA_FRAME.name).map(
    (is) => 1 - is,
  );
  const ran = new TimeSlices(profile, count, 'samples')
    .sumOf(isOwn)
    .map((samples, at) => Math.min(samples * interval, slices.total[at]));
  return [
    { label: 'Running', swatch: 'lua', values: ran },
    { label: 'Waiting', swatch: 'group-hot', values: slices.total.map((sum, at) => sum - ran[at]) },
  ];
}

function stateLayers(slices: TimeSlices): Layer[] {
  const byState = slices.byState();
  return LAYERS.flatMap(({ states, ...layer }) => {
    const series = states.flatMap((state) =>
      byState.has(state) ? [byState.get(state) as Float64Array] : [],
    );
    const values = slices.total.map((_, at) => series.reduce((sum, each) => sum + each[at], 0));
    return values.some((value) => value > 0) ? { ...layer, values } : [];
  });
}

/** The samples under the search's matches, or else under the chosen function. */
function litSeries(
  { whole, graph, matches, chosen }: Store,
  slices: TimeSlices,
): Float64Array | undefined {
  if (!matches && !chosen) return undefined;
  const { frames, ofFrame } = groupFunctions(whole.frames);
  const isLit = frames.map((frame) =>
    matches
      ? matches.marks[indexOfFunction(graph, frame)] === 1
      : frame.name === chosen?.name &&
        graph.tree.functions[indexOfFunction(graph, frame)] === chosen,
  );
  return slices.sumOf(rowsUnder(whole, (_, index) => isLit[ofFrame[index]]));
}

/** An area of steps, in a picture that is one unit wide for each slice and one unit high. */
function steps(
  values: Float64Array,
  heights: Float64Array,
  attributes: Record<string, string>,
): SVGElement {
  const outline = Array.from(
    values,
    (value, at) => `V${Math.max(0, 1 - value / (heights[at] || 1)).toFixed(3)}H${at + 1}`,
  );
  return svg('path', { d: `M0 1${outline.join('')}V1Z`, ...attributes });
}

function stacked(layers: readonly Layer[], heights: Float64Array): SVGElement[] {
  let sums = new Float64Array(heights.length);
  const areas = layers.map(({ values, swatch }) => {
    sums = sums.map((sum, at) => sum + values[at]);
    return steps(sums, heights, { style: `fill: var(--${swatch})` });
  });
  return areas.reverse();
}

function burstButton(store: Store, { name, kind, range, share }: Burst): HTMLElement {
  const { functions } = store.graph.tree;
  const frame = functions[indexOfFunction(store.graph, { kind, name })];
  const title = `${name} takes ${formatShare(share, 1)} of ${range}`;
  return button(
    { class: 'link burst', title },
    () => store.goTo({ range, metric: 'samples', function: keyOf({ kind, name }) }),
    `Burst: ${frame ? shortName(frame, functions) : name}`,
  );
}

function sliceCount(profile: Profile, order: Order): number {
  // On a clock, idle time needs its slices too.
  const ticks =
    order.axis === 'clock' && profile.interval ? (order.to - order.from) / profile.interval : 0;
  const count = Math.ceil(Math.max(ticks, totalOf(profile, 'samples')) / SAMPLES_A_SLICE);
  // A slice must be long enough to hold several rounds of the waiting fibers.
  const rounds =
    order.values?.wall && new Set(order.position?.filter((_, at) => order.values?.wall?.[at])).size;
  return Math.min(MOST_SLICES, count, rounds ? Math.ceil(rounds / ROUNDS_A_SLICE) : Infinity);
}

/** The samples over the recording, stacked by VM state. */
export function cpuTimeline(store: Store, order: Order): HTMLElement {
  const { profile } = store;
  const count = sliceCount(profile, order);
  // Heights are those of all the samples, so that a filter shows what it has left.
  const all = new TimeSlices(profile, count);
  const heights = order.axis === 'clock' ? all.total.map(() => all.fullHeight) : all.total;
  const picture = svg('svg', {
    viewBox: `0 0 ${heights.length} 1`,
    preserveAspectRatio: 'none',
    role: 'img',
    'aria-label': profile.values.wall ? 'Fibers that ran or waited' : 'Samples by VM state',
  });
  const brush = rangeBrush(store, order, order);
  const key = html('span', { class: 'key' });
  const bursts = html(
    'span',
    { class: 'bursts' },
    stallLink(store),
    ...store.data.bursts.map((burst) => burstButton(store, burst)),
  );
  let slices = all;
  let layers: Layer[] = [];
  let lit: Float64Array | undefined;

  const wholeChanged = changeWatcher();
  const litChanged = changeWatcher();
  store.subscribe(() => {
    if (wholeChanged(store.whole)) {
      slices = store.whole === profile ? all : new TimeSlices(store.whole, count);
      layers = layersOf(store.whole, slices, count);
      setChildren(key, ...layers.map(({ swatch, label }) => html('span', {}, chip(swatch), label)));
    }
    if (!litChanged(slices, store.marks, store.view.function)) return;
    lit = litSeries(store, slices);
    picture.classList.toggle('has-lit', lit !== undefined);
    setChildren(
      picture,
      svg('g', {}, ...stacked(layers, heights)),
      lit && steps(lit, heights, { class: 'lit' }),
    );
  });

  brush.addEventListener('pointerleave', hideTooltip);
  brush.addEventListener('pointermove', ({ clientX, clientY }) => {
    const { left, width } = brush.getBoundingClientRect();
    const at = Math.max(
      0,
      Math.min(heights.length - 1, Math.floor(((clientX - left) / width) * heights.length)),
    );
    const series = [
      ...(lit ? [{ label: store.matches ? 'Matches' : 'Chosen', values: lit }] : []),
      ...layers,
    ];
    const shares = series
      .filter(({ values }) => values[at] > 0)
      .map(({ label, values }) => `${label} ${formatShare(values[at], all.total[at])}`);
    showTooltip(
      `At ${positionText(profile, all.edges[at])}: ${shares.join(', ') || 'no samples'}`,
      clientX,
      clientY,
    );
  });

  const span = `${positionText(profile, order.from)} to ${positionText(profile, order.to)}`;
  const title = html('h2', {}, html('span', {}, `${span} of ${axisName(order, profile)}`));
  return html(
    'section',
    { class: 'pane samples', 'aria-label': 'Timeline' },
    html('div', { class: 'timeline-head' }, title, key, bursts, rangeControls(store)),
    html('div', { class: 'plot' }, picture, brush),
    stallMarks(store, order),
  );
}
