// A stretch of a recording as people write it: `60%..65%`, `12s..14.5s`, `50%..`, `03:12..03:15`.
import { type Warning } from '@ljprof/base';
import type { Order, Profile } from '../../model/profile';
import { parseTimeOfDay, type Period, periodOf, refuse, type TimeOfDay } from './times-of-day';

/** A percentage of the recording, milliseconds since its start, or a time of day. */
export type RangeEnd = { readonly percent: number } | { readonly time: number } | TimeOfDay;

export interface Range {
  readonly from?: RangeEnd;
  readonly to?: RangeEnd;
  /** `from` is a time of day, and the range is the minute or the second that it names. */
  readonly isMoment?: boolean;
}

const MILLISECONDS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, min: 60_000 };
const END = /^(\d+(?:\.\d+)?|\.\d+)\s*(%|ms|s|min|m)$/i;

/** What the message for a wrong range offers: only what the axis can take. */
const OFFERS = {
  clock: {
    end: 'a percentage (60%), a time (14.5s) or a time of day (03:12)',
    range: '60%..65%, 12s..14.5s, 50%.., ..10s, 03:12 or 03:12..03:15',
  },
  times: {
    end: 'a percentage (60%) or a time (14.5s)',
    range: '60%..65%, 12s..14.5s, 50%.. or ..10s',
  },
  percentages: { end: 'a percentage (60%)', range: '60%..65%, 50%.. or ..10%' },
};

function parseEnd(text: string, offer: string): RangeEnd | undefined {
  if (text === '') return undefined;
  if (text === '0') return { percent: 0 };
  const timeOfDay = parseTimeOfDay(text);
  if (timeOfDay) return timeOfDay;
  const [, digits, unit] = END.exec(text) ?? [];
  if (!unit) refuse(`"${text}" is not an end of a range; give ${offer}`);
  // So that 1.001s and 1001ms are one place.
  if (unit !== '%')
    return { time: +(Number(digits) * MILLISECONDS[unit.toLowerCase()]).toFixed(6) };
  return Number(digits) <= 100 ? { percent: Number(digits) } : refuse(`${text} is past 100%`);
}

export function parseRange(text: string, offers = OFFERS.clock): Range {
  const ends = String(text).split('..');
  const moment = parseTimeOfDay(String(text).trim());
  if (moment) return { from: moment, isMoment: true };
  if (ends.length !== 2 || text.includes('...')) {
    refuse(`"${text}" is not a range; write it as ${offers.range}`);
  }
  const [from, to] = ends.map((end) => parseEnd(end.trim(), offers.end));
  return { from, to };
}

/** What the axis needs in order to place an end. `positionAt` turns a time into a position. */
export interface Ruler {
  readonly length: number;
  readonly positionAt?: (time: number) => number;
  /** The time at position 0, in milliseconds since 1970, if the axis is a clock. */
  readonly startTime?: number;
  /** Whether it counts bytes, which no interval turns into time. */
  readonly isOfBytes?: boolean;
}

export function rulerOf(
  { axis, length }: Order,
  { interval, startTime }: Pick<Profile, 'interval' | 'startTime'>,
): Ruler {
  if (axis === 'clock') return { length, positionAt: (time) => time, startTime };
  if (axis === 'bytes') return { length, isOfBytes: true };
  return {
    length,
    ...(interval !== undefined && { positionAt: (time: number) => time / interval }),
  };
}

const isTimeOfDay = (end?: RangeEnd): end is TimeOfDay => end !== undefined && 'clock' in end;

/** Where in a recording a range lies, if both its ends are times of day. */
export function periodOfRange(
  text: string,
  recorded: Period,
): ReturnType<typeof periodOf> | undefined {
  const { from, to, isMoment } = parseRange(text);
  if (!isTimeOfDay(from)) return undefined;
  return isMoment
    ? periodOf(text, [from], recorded)
    : isTimeOfDay(to)
      ? periodOf(text, [from, to], recorded)
      : undefined;
}

/** The positions of a range's ends. It holds what starts at or after `from`, and before `to`. */
export function boundsOf(
  text: string,
  { length, positionAt, startTime, isOfBytes }: Ruler,
): { from: number; to: number; warning?: Warning } {
  const offers = OFFERS[!positionAt ? 'percentages' : startTime === undefined ? 'times' : 'clock'];
  const { from: first = { percent: 0 }, to: last = { percent: 100 } } = parseRange(text, offers);
  if (startTime === undefined && [first, last].some(isTimeOfDay))
    refuse(`the range ${text} has a time of day, which only a recording has; give percentages`);
  const recorded = { from: startTime ?? 0, to: (startTime ?? 0) + length };
  const period = periodOfRange(text, recorded);
  let warning = period?.warning;
  const clamped = (time: number): number => Math.min(Math.max(0, time - recorded.from), length);
  if (period)
    return { from: clamped(period.from), to: clamped(period.to), ...(warning && { warning }) };

  const place = (end: RangeEnd): number => {
    if (isTimeOfDay(end)) {
      const moment = periodOf(text, [end], recorded);
      warning ??= moment.warning;
      return clamped(moment.from);
    }
    if ('percent' in end) return (length * end.percent) / 100;
    if (positionAt) return positionAt(end.time);
    refuse(
      isOfBytes
        ? `the range ${text} has a time, and a memory profile has no clock; give percentages`
        : `the range ${text} has a time, and a dump has no clock; give percentages, or for CPU time the --interval`,
    );
  };
  const [from, to] = [place(first), place(last)];
  if (length > 0 && 'time' in first && from >= length) {
    refuse(`the range ${text} starts after the end of the recording`);
  }
  if (from > to) refuse(`the range ${text} ends before it starts`);
  return { from, to: Math.min(to, length), ...(warning && { warning }) };
}

/** The shortest text for `--range` that takes in a stretch, and at most a fiftieth more on each side. */
export function formatRange({ axis, length }: Order, from: number, to: number): string {
  const [unit, size] = axis === 'clock' ? ['s', 1000] : ['%', length / 100 || 1];
  const digits = Math.min(6, Math.max(1, Math.ceil(-Math.log10((to - from) / size / 50))));
  const scale = 10 ** digits;
  const end = (position: number, round: (value: number) => number): string =>
    `${round(+((position / size) * scale).toFixed(6)) / scale}${unit}`;
  return `${end(from, Math.floor)}..${end(to, Math.ceil)}`;
}
