// What the sampler knows of a server as a whole: its requests and its threads.
import { formatCount, formatShare, formatTime } from '@ljprof/base';
import { type Profile, totalsBy } from '@ljprof/profile';
import type { ThreadRow } from '@ljprof/views';
import { bar } from '../../text/charts';
import type { TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { section } from '../heading';

export interface RequestRow {
  /** Such as `[call] checkout` or `[sql]`; `[no request]` has the other fibers and the event loop. */
  readonly name: string;
  readonly samples: number;
}

const BAR_WIDTH = 20;
/** A thread that ran for less of the time is left out of the text. */
const LEAST_BUSY = 0.001;

export function requestsOf(profile: Profile, top: number): RequestRow[] | undefined {
  if (!profile.rows.request) return undefined;
  return totalsBy(profile, 'request', 'samples')
    .slice(0, top)
    .map(({ name, self }) => ({ name, samples: self }));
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
