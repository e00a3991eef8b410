// speedscope and Chrome give a sample no time of its own: it starts where the one before it ends,
// and its length is its value.
import type { Timeline } from './timeline';

/** The row of a stretch that has no sample: the process was idle, or a filter dropped what it did. */
export const GAP = -1;

export interface Strip {
  readonly row: readonly number[];
  /** In microseconds for time, and else in the metric's unit. */
  readonly length: readonly number[];
  readonly start: number;
  readonly end: number;
  /** Milliseconds that a sample takes here, if that had to be less than its interval. */
  readonly shortened?: number;
}

/** How many intervals a sample may come after its time, because those before it are in its way. */
const MOST_INTERVALS_LATE = 10;

const microseconds = (milliseconds: number): number => Math.round(milliseconds * 1000);

function latenessOf({ amount, position, from }: Timeline, sampleLength: number): number {
  let lateness = 0;
  for (let entry = 0, end = from; entry < amount.length; entry++) {
    lateness = Math.max(lateness, end - position[entry]);
    end = Math.max(end, position[entry]) + (amount[entry] * sampleLength) / 1000;
  }
  return lateness;
}

/**
 * Several threads or servers spend more CPU time than passes on the clock. All samples then shrink
 * alike until they fit, which keeps both their times and their shares.
 */
function fittingLength(timeline: Timeline): number {
  const allowed = timeline.resolution + MOST_INTERVALS_LATE * timeline.unitLength;
  let [fitting, tooLong] = [1, microseconds(timeline.unitLength)];
  if (latenessOf(timeline, tooLong) <= allowed) return tooLong;
  while (tooLong - fitting > 1) {
    const middle = Math.floor((fitting + tooLong) / 2);
    if (latenessOf(timeline, middle) <= allowed) fitting = middle;
    else tooLong = middle;
  }
  return fitting;
}

function timeStrip(timeline: Timeline, isClock: boolean): Strip {
  const interval = microseconds(timeline.unitLength);
  const sampleLength = isClock ? fittingLength(timeline) : interval;
  // Rounding the interval must not open gaps between the samples of a dump.
  const place = (time: number): number =>
    isClock ? microseconds(time) : Math.round(time / timeline.unitLength) * interval;
  const row: number[] = [];
  const length: number[] = [];
  const start = place(timeline.from);
  let end = start;
  const append = (what: number, span: number): void => {
    row.push(what);
    length.push(span);
    end += span;
  };
  // A shorter gap is the clock's jitter, and would only cut the chart into slivers.
  const skipTo = (time: number): void => {
    if (place(time) - end >= interval) append(GAP, place(time) - end);
  };
  timeline.amount.forEach((amount, entry) => {
    skipTo(timeline.position[entry]);
    append(timeline.row[entry], amount * sampleLength);
  });
  skipTo(timeline.to);
  return {
    row,
    length,
    start,
    end,
    ...(sampleLength < interval && { shortened: sampleLength / 1000 }),
  };
}

/** Memory has no gaps: the few blocks that live on would be too thin to see among them. */
export function endToEnd(timeline: Timeline): Strip {
  if (timeline.isTime) return timeStrip(timeline, timeline.axis === 'clock');
  const end = timeline.amount.reduce((sum, amount) => sum + amount, 0);
  return { row: Array.from(timeline.row), length: Array.from(timeline.amount), start: 0, end };
}
