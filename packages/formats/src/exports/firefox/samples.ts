import type { Profile } from '@ljprof/profile';
import { inPieces, type Timeline } from '../timeline/timeline';

/** Enough for an even graph on the widest screen. */
const SAMPLE_BUDGET = 10_000;

/** Calls `visit` with each entry's stretch of the axis. Those at one position take turns in their slice. */
function forEachStretch(
  { amount, position, resolution, unitLength, to }: Timeline,
  visit: (entry: number, start: number, length: number) => void,
): void {
  for (let first = 0, end = 0; first < amount.length; first = end) {
    let sum = 0;
    for (; position[end] === position[first]; end++) sum += amount[end];
    const room = (position[end] ?? to) - position[first];
    const length = Math.max(0, Math.min(resolution || sum * unitLength, room));
    for (let entry = first, before = 0; entry < end; before += amount[entry++]) {
      visit(entry, position[first] + (length * before) / sum, (length * amount[entry]) / sum);
    }
  }
}

/** A thread's samples, each at its own time. */
export function samplesTable({ rows }: Profile, whole: Timeline): object {
  const timeline = inPieces(whole, SAMPLE_BUDGET);
  const { unitLength } = timeline;
  const stack: (number | null)[] = [];
  const weight: number[] = [];
  const timeDeltas: number[] = [];
  let [lastTick, end] = [0, timeline.from];
  function add(what: number | null, amount: number, time: number): void {
    // In whole nanoseconds, which keeps the numbers short and their sum exact.
    const tick = Math.max(lastTick, Math.round(time * 1e6));
    stack.push(what);
    weight.push(amount);
    timeDeltas.push((tick - lastTick) / 1e6);
    lastTick = tick;
  }

  forEachStretch(timeline, (entry, start, length) => {
    // The profiler draws a sample out to its neighbours, so a gap needs an empty one at each end.
    const gap = (start - end) / unitLength;
    if (gap > 0.99) add(null, 0, end);
    if (gap > 1.99) add(null, 0, start - unitLength);
    add(rows.stack[timeline.row[entry]], timeline.amount[entry], start);
    end = start + length;
  });
  const { length } = stack;
  return {
    length,
    stack: stack.values(),
    timeDeltas: timeDeltas.values(),
    weight: weight.values(),
  };
}
