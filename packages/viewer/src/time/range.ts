// Choosing a stretch of the recording: by dragging, by the keyboard, or by typing it.
import { formatRange, type Order } from '@ljprof/profile';
import { positionText } from '@ljprof/views';
import type { Bounds, Store } from '../state/store';
import { button, changeWatcher, html, setChildren } from '../widgets/dom';
import { prose } from '../widgets/prose';

/** In pixels. A shorter drag is a click, which clears the range. */
const SHORTEST_DRAG = 3;
const KEY_STEP = 0.01;
const LONG_KEY_STEP = 0.1;
const ENDS = { from: 'Start of the range', to: 'End of the range' } as const;
type End = keyof typeof ENDS;

/** Lies over a chart whose width is `extent`. What the command's own range left out stays shaded. */
export function rangeBrush(store: Store, order: Order, extent: Bounds): HTMLElement {
  const length = extent.to - extent.from || 1;
  const shareOf = (position: number): number =>
    Math.min(1, Math.max(0, (position - extent.from) / length));
  const [first, last] = [shareOf(order.from), shareOf(order.to)];
  const clamp = (share: number): number => Math.min(last, Math.max(first, share));
  const shares = (): Bounds => ({
    from: clamp(shareOf(store.bounds?.from ?? order.from)),
    to: clamp(shareOf(store.bounds?.to ?? order.to)),
  });
  function rangeOf(a: number, b: number): string {
    const [from, to] = [clamp(Math.min(a, b)), clamp(Math.max(a, b))];
    return (from === first && to === last) || from >= to
      ? ''
      : formatRange(order, extent.from + from * length, extent.from + to * length);
  }

  function moveByKey(event: KeyboardEvent, end: End): void {
    const step = event.shiftKey ? LONG_KEY_STEP : KEY_STEP;
    const move = { ArrowLeft: -step, ArrowRight: step, Home: -1, End: 1 }[event.key];
    if (move === undefined) return;
    event.preventDefault();
    const { from, to } = shares();
    const moved = Math.round((shares()[end] + move) / KEY_STEP) * KEY_STEP;
    const range =
      end === 'from'
        ? rangeOf(Math.min(moved, to - KEY_STEP), to)
        : rangeOf(from, Math.max(moved, from + KEY_STEP));
    store.update({ range }, moveByKey);
  }

  const sides = (Object.keys(ENDS) as End[]).map((end) => {
    const attributes = {
      role: 'slider',
      tabindex: 0,
      'aria-label': ENDS[end],
      'aria-valuemin': 0,
      'aria-valuemax': 100,
    };
    const handle = html('div', { class: 'handle', ...attributes });
    handle.addEventListener('keydown', (event) => moveByKey(event, end));
    return { end, handle, shade: html('div', { class: `shade ${end}` }, handle) };
  });
  const element = html('div', { class: 'brush' }, ...sides.map(({ shade }) => shade));

  element.addEventListener('pointerdown', (down) => {
    if (down.button !== 0) return;
    const { left, width } = element.getBoundingClientRect();
    const held = store.bounds && sides.find(({ handle }) => handle === down.target)?.end;
    const anchor = held ? shares()[held === 'from' ? 'to' : 'from'] : (down.clientX - left) / width;
    const rangeAt = ({ clientX }: PointerEvent): string =>
      Math.abs(clientX - down.clientX) >= SHORTEST_DRAG
        ? rangeOf(anchor, (clientX - left) / width)
        : held
          ? store.view.range
          : '';
    element.setPointerCapture(down.pointerId);
    // A browser sends one move for each frame, so a slow graph skips steps and does not lag.
    element.onpointermove = (move) => rangeAt(move) && store.preview({ range: rangeAt(move) });
    element.onpointerup = element.onpointercancel = (up) => {
      element.onpointermove = element.onpointerup = element.onpointercancel = null;
      store.update({ range: up.type === 'pointerup' ? rangeAt(up) : store.history.view.range });
    };
  });

  const changed = changeWatcher();
  store.subscribe(() => {
    if (!changed(store.bounds)) return;
    element.classList.toggle('has-range', store.bounds !== undefined || last - first < 1);
    for (const { end, handle, shade } of sides) {
      const share = shares()[end];
      shade.style.width = `${100 * (end === 'from' ? share : 1 - share)}%`;
      handle.setAttribute('aria-valuenow', (100 * share).toFixed(1));
      handle.setAttribute(
        'aria-valuetext',
        positionText(store.profile, extent.from + share * length),
      );
    }
  });
  return element;
}

/** The range as `--range` takes it, to read, copy or type. */
export function rangeControls(store: Store): HTMLElement {
  const input = html('input', {
    id: 'range',
    type: 'text',
    placeholder: `Drag, or ${store.profile.order?.axis === 'clock' ? '1s..2.5s' : '60%..65%'}`,
    'aria-label': 'Range',
    autocomplete: 'off',
  });
  const clear = button(
    { class: 'link' },
    () => {
      input.focus();
      store.update({ range: '' });
    },
    'Clear',
  );
  const fault = html('span', { class: 'fault', role: 'alert' });
  input.addEventListener('change', () => store.update({ range: input.value.trim() }));
  const changed = changeWatcher();
  store.subscribe(() => {
    if (!changed(store.view.range)) return;
    input.value = store.view.range;
    clear.hidden = store.view.range === '';
    setChildren(fault, ...prose(store.rangeFault));
  });
  return html('div', { class: 'range' }, fault, clear, input);
}
