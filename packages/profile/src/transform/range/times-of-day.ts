// Ends of a range as a clock shows them: `03:12`, `03:12:45.5`, `2026-12-30 03:12`, `03:12Z`.
import { LjprofError, printable, type Warning } from '@ljprof/base';

export interface TimeOfDay {
  /** As ISO 8601 has it, with any zone. Without one it is local. */
  readonly clock: string;
  readonly date?: string;
  /** The milliseconds that its last digit stands for. */
  readonly precision: number;
}

/** In milliseconds since 1970. */
export interface Period {
  readonly from: number;
  readonly to: number;
}

const DAY = 86_400_000;
const TIME_OF_DAY =
  /^(?:(\d{4}-\d\d-\d\d)(?:T|\s+))?([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,3}))?)?\s*(Z|UTC|[+-]\d\d:\d\d)?$/i;

const dateOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

export function parseTimeOfDay(text: string): TimeOfDay | undefined {
  const [whole, date, hour, minute, second, fraction = '', zone = ''] =
    TIME_OF_DAY.exec(text) ?? [];
  if (!whole) return undefined;
  const clock = `${hour.padStart(2, '0')}:${minute}:${second ?? '00'}.${fraction.padEnd(3, '0')}${zone.replace(/z|utc/i, 'Z')}`;
  // `Date` would take February 30 for a day in March.
  const isReal =
    !Number.isNaN(Date.parse(`${date ?? dateOf(0)}T${clock}`)) &&
    (!date || dateOf(Date.parse(date)) === date);
  return isReal
    ? { clock, date, precision: second ? 1000 / 10 ** fraction.length : 60_000 }
    : undefined;
}

/** `2026-12-30 03:12:45`, in local time. */
export function formatLocalTime(time: number): string {
  const local = new Date(time - 60_000 * new Date(time).getTimezoneOffset());
  return local.toISOString().slice(0, -5).replace('T', ' ');
}

/** The moments round a period at which a clock shows this time, earliest first. */
function momentsOf({ clock, date }: TimeOfDay, { from, to }: Period): number[] {
  if (date) return [Date.parse(`${date}T${clock}`)];
  // No recording lasts for years, and a damaged one may say so.
  const days = Math.min(Math.ceil((to - from) / DAY), 1000) + 5;
  return Array.from({ length: days }, (_, day) =>
    Date.parse(`${dateOf(to + (day + 3 - days) * DAY)}T${clock}`),
  );
}

/**
 * The latest period from `first` to `last` that a recording has any of. Without `last`, it is the minute or the
 * second that `first` names. `text` is what a message calls the range.
 */
export function periodOf(
  text: string,
  [first, last]: readonly [TimeOfDay, TimeOfDay?],
  recorded: Period,
): Period & { readonly warning?: Warning } {
  const starts =
    last?.date && !first.date
      ? momentsAtMost(first, momentsOf(last, recorded)[0])
      : momentsOf(first, recorded);
  const periods = starts.map((from) => {
    const ends = last ? momentsOf(last, { from, to: from }) : [from + first.precision];
    return {
      from,
      to: ends.find((end) => end >= from) ?? refuse(`the range ${text} ends before it starts`),
    };
  });
  const inside = periods.filter(({ from, to }) => from < recorded.to && to > recorded.from);
  const latest = inside.at(-1);
  if (!latest) {
    const [from, to] = [recorded.from, recorded.to].map(formatLocalTime);
    refuse(
      `the range ${text} is outside the recording, which is from ${from} to ${to} in local time`,
    );
  }
  if (inside.length === 1) return latest;
  const message = `the recording has ${printable(text)} on ${inside.length} days, and this is the last, from ${formatLocalTime(latest.from)}; for another, put its date first`;
  return { ...latest, warning: { code: 'several-days', message } };
}

/** The last moment up to `end` at which a clock shows this time. */
function momentsAtMost(time: TimeOfDay, end: number): number[] {
  return momentsOf(time, { from: end, to: end })
    .filter((moment) => moment <= end)
    .slice(-1);
}

export function refuse(message: string): never {
  throw new LjprofError('bad-option', printable(message));
}
