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

/** A strip that is as wide as the timeline, with a button over each stall. */
export function stallMarks(store: Store, order: Order): HTMLElement | undefined {
  const { values } = store.profile;
  const percent = (length: number): string => `${(100 * length) / (order.to - order.from)}%`;
  const marks = longestStalls(store.profile)
    .sort((a, b) => a.from - b.from)
    .map((stall) => {
      const { range } = stall;
      const [from, to] = [Math.max(stall.from, order.from), Math.min(stall.to, order.to)];
      // A thread that does not run gets no samples of CPU.
      const metric = isOffCpu(stall) && values.stall && { metric: 'stall' };
      const mark = button(
        { class: 'stall', title: textOf(stall), 'aria-label': textOf(stall) },
        () => store.update({ range, ...metric }),
      );
      Object.assign(mark.style, { left: percent(from - order.from), width: percent(to - from) });
      store.subscribe(() => mark.setAttribute('aria-pressed', String(store.view.range === range)));
      return mark;
    });
  return marks.length > 0 ? html('div', { class: 'stalls' }, ...marks) : undefined;
}
