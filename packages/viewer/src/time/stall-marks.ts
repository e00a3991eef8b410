import { formatCount } from '@ljprof/base';
import {
  isOffCpu,
  longestStalls,
  type Order,
  type PlacedStall,
  waitPlaceOf,
} from '@ljprof/profile';
import type { Store } from '../state/store';
import { button, html } from '../widgets/dom';

function textOf({ start, end, hasEnded, request, fiber, stack }: PlacedStall): string {
  const { call, caller } = waitPlaceOf(stack);
  const where = [
    request ?? (fiber && `fiber ${fiber}`),
    caller?.name,
    stack.at(-1)?.kind === 'vm' && call,
  ].filter(Boolean);
  return `Stall of ${hasEnded ? '' : 'at least '}${formatCount(end - start)} ms${where.length > 0 ? `: ${where.join(', ')}` : ''}`;
}

function showStall(store: Store, stall: PlacedStall): void {
  // A thread that does not run gets no samples of CPU.
  const metric = isOffCpu(stall) && store.profile.values.stall ? 'stall' : store.view.metric;
  store.goTo({ range: stall.range, metric });
}

/** Names the stall that is selected, or else the longest. */
export function stallLink(store: Store): HTMLElement | undefined {
  const stalls = longestStalls(store.profile);
  if (stalls.length === 0) return undefined;
  const current = (): PlacedStall =>
    stalls.find(({ range }) => range === store.view.range) ?? stalls[0];
  const link = button({ class: 'burst stall-link' }, () => showStall(store, current()));
  store.subscribe(() => (link.textContent = link.title = textOf(current())));
  return link;
}

/** A strip that is as wide as the timeline, with a button over each stall. */
export function stallMarks(store: Store, order: Order): HTMLElement | undefined {
  const percent = (length: number): string => `${(100 * length) / (order.to - order.from)}%`;
  const marks = longestStalls(store.profile)
    .sort((a, b) => a.from - b.from)
    .map((stall) => {
      const { range } = stall;
      const [from, to] = [Math.max(stall.from, order.from), Math.min(stall.to, order.to)];
      const mark = button(
        { class: 'stall', title: textOf(stall), 'aria-label': textOf(stall) },
        () => showStall(store, stall),
      );
      Object.assign(mark.style, { left: percent(from - order.from), width: percent(to - from) });
      store.subscribe(() => mark.setAttribute('aria-pressed', String(store.view.range === range)));
      return mark;
    });
  return marks.length > 0 ? html('div', { class: 'stalls' }, ...marks) : undefined;
}
