// What the sampler knows of a server as a whole: its requests and its threads.
import { formatCount, formatShare, formatTime } from '@ljprof/base';
import { inputsOf, type Profile, totalOf, totalsBy } from '@ljprof/profile';
import { bar } from '../../text/charts';
import type { TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { section } from '../heading';

export interface RequestRow {
  /** Such as `[call] checkout` or `[sql]`; `[no request]` has the other fibers and the event loop. */
  readonly name: string;
  readonly samples: number;
}

export interface ThreadRow {
  /** `main`, or the name that the kernel has for another thread. */
  readonly name: string;
  /** In milliseconds. */
  readonly cpu: number;
  /** The share of the recording's time for which it ran, from 0 to 1. Threads of one name are added up. */
  readonly busy: number;
}

const BAR_WIDTH = 20;
/** These filters drop samples, so that the rest no longer tell the main thread's CPU. */
const DROPPING_FILTERS = ['focus', 'ignore', 'state', 'range'];
/** A thread that ran for less of the time is left out of the text. */
const LEAST_BUSY = 0.001;

export function requestsOf(profile: Profile, top: number): RequestRow[] | undefined {
  if (!profile.rows.request) return undefined;
  return totalsBy(profile, 'request', 'samples')
    .slice(0, top)
    .map(({ name, self }) => ({ name, samples: self }));
}

/** The main thread, and then the others, busiest first. Only the sampler tells threads apart. */
export function threadsOf(profile: Profile): ThreadRow[] | undefined {
  const { interval, filters = [] } = profile;
  const inputs = inputsOf(profile);
  const duration = inputs.reduce((sum, input) => sum + (input.duration ?? NaN), 0);
  const isKnown = duration > 0 && inputs.every(({ engine }) => engine === 'sampler');
  if (!isKnown || !interval || filters.some(({ option }) => DROPPING_FILTERS.includes(option)))
    return undefined;
  const others = new Map<string, number>();
  for (const { name, cpu } of inputs.flatMap(({ threads }) => threads ?? []))
    others.set(name, (others.get(name) ?? 0) + cpu);
  const main = Math.min(totalOf(profile, 'samples') * interval, duration);
  return [['main', main] as const, ...[...others].sort((a, b) => b[1] - a[1])].map(
    ([name, cpu]) => ({ name, cpu, busy: cpu / duration }),
  );
}

export function requestSection(
  requests: readonly RequestRow[],
  sum: number,
  style: TextStyle,
): string {
  const columns: Column<RequestRow>[] = [
    { heading: '', cell: ({ samples }) => formatCount(samples) },
    { heading: '', cell: ({ samples }) => formatShare(samples, sum), paint: style.dim },
    { heading: '', cell: ({ samples }) => bar(samples / sum, BAR_WIDTH), paint: style.cyan },
    { heading: '', cell: ({ name }) => name },
  ];
  return section('Requests', table(requests, columns, style), style);
}

export function threadSection(threads: readonly ThreadRow[], style: TextStyle): string {
  const columns: Column<ThreadRow>[] = [
    { heading: 'CPU', cell: ({ cpu }) => formatTime(cpu) },
    { heading: 'busy', cell: ({ busy }) => formatShare(busy, 1) },
    {
      heading: 'thread',
      cell: (row) => (row === threads[0] ? `${row.name}, which the samples are of` : row.name),
    },
  ];
  const shown = threads.filter(({ busy }, at) => at === 0 || busy >= LEAST_BUSY);
  return section('Threads', table(shown, columns, style), style);
}
