// Who holds the memory in a heap snapshot.
import { formatBytes, formatCount, formatPlural, formatShare, formatValue } from '@ljprof/base';
import {
  findHolders,
  type Holder,
  inputsOf,
  isComplete,
  type Metric,
  metricInfo,
  type Profile,
  type SnapshotInfo,
  totalOf,
} from '@ljprof/profile';
import { coverageText } from '@ljprof/views';
import { paragraph, type TextStyle } from '../text/style';
import { type Column, table } from '../text/table';
import { reportHeading, section } from './heading';

export interface HeapSnapshotSummary extends Partial<SnapshotInfo> {
  readonly kind: string;
  readonly complete: boolean;
  readonly metric: Metric;
  /** Of the metric, after any filter. */
  readonly total: number;
  readonly holders: readonly Holder[];
  /** The holders of tuples, by `tupleBytes`. */
  readonly tupleHolders: readonly Holder[];
}

const MOST_THREAD_PLACES = 5;
const MOST_TUPLE_HOLDERS = 3;
/** Fewer bytes of tuples are not worth a line. */
const LEAST_TUPLE_BYTES = 64 * 1024;

const REGISTRY_NOTE =
  "[registry] has what C code holds, and cannot say for whom. In Tarantool that is mostly each fiber's storage, triggers and net.box connections.";

export function summarizeSnapshot(
  profile: Profile,
  top: number,
  metric: Metric,
): HeapSnapshotSummary {
  const inputs = inputsOf(profile);
  const hasTuples = profile.values.pinned_space !== undefined;
  return {
    kind: profile.kind,
    complete: isComplete(profile),
    metric,
    total: totalOf(profile, metric),
    holders: findHolders(profile, metric).slice(0, top),
    tupleHolders: hasTuples ? findHolders(profile, 'pinned_space').slice(0, top) : [],
    ...(inputs.length === 1 && inputs[0].snapshot),
  };
}

function amountOf({ bytes, objects, tupleBytes }: Holder, metric: Metric): number {
  return metric === 'retained_objects' ? objects : metric === 'pinned_space' ? tupleBytes : bytes;
}

/** A path is never shortened, so what it holds goes on a line of its own. */
function holderLines(
  profile: Profile,
  { holders, metric, total }: HeapSnapshotSummary,
  style: TextStyle,
): string {
  const { unit } = metricInfo(profile, metric);
  const columns = (amount: number): string =>
    `  ${formatValue(amount, unit).padStart(10)}  ${style.dim(formatShare(amount, total).padStart(6))}  `;
  const lines = holders.map((holder) => {
    const { path, holds, at, alsoHeldBy, isRest } = holder;
    const notes = [
      [holds, at && `(${at})`].filter(Boolean).join(' '),
      alsoHeldBy && `also held by ${alsoHeldBy}`,
    ];
    const below = notes.map((note) => (note ? `${' '.repeat(24)}${style.dim(note)}\n` : ''));
    return `${columns(amountOf(holder, metric))}${path}${isRest ? style.dim(', the rest') : ''}\n${below.join('')}`;
  });
  const rest = holders.reduce((left, holder) => left - amountOf(holder, metric), total);
  return lines.join('') + (rest > 0 ? `${columns(rest)}${style.dim('in smaller holders')}\n` : '');
}

function tupleLines({ tupleHolders }: HeapSnapshotSummary, style: TextStyle): string {
  const lines = tupleHolders
    .filter(({ tupleBytes }) => tupleBytes >= LEAST_TUPLE_BYTES)
    .slice(0, MOST_TUPLE_HOLDERS)
    .map(
      ({ tupleBytes, path, at }) =>
        `  ${formatBytes(tupleBytes)} of tuples are pinned by ${path}${at ? ` (${at})` : ''}\n`,
    );
  const note =
    '  They are outside the Lua heap. One that is still in its space costs nothing more.';
  return lines.length > 0 ? section('Tuples', `${lines.join('')}${style.dim(note)}\n`, style) : '';
}

export function* snapshotReport(
  profile: Profile,
  top: number,
  style: TextStyle,
  metric: Metric,
  groups = '',
): Iterable<string> {
  const summary = summarizeSnapshot(profile, top, metric);
  const { types = [], threads = [], reached = 0 } = summary;
  const amounts = [
    profile.values.retained_space && formatBytes(totalOf(profile, 'retained_space')),
    profile.values.retained_objects && formatPlural(totalOf(profile, 'retained_objects'), 'object'),
  ];
  yield reportHeading(
    profile,
    `heap snapshot, ${amounts.filter(Boolean).join(' in ')}`,
    style,
    metric,
  );
  if (summary.luaHeap !== undefined) yield paragraph(coverageText(summary, profile), style);
  yield groups;
  if (summary.total > 0)
    yield section(
      `${metricInfo(profile, metric).label}, by holder`,
      holderLines(profile, summary, style),
      style,
    );
  if (summary.holders.some(({ path }) => path.includes('[registry]')))
    yield `\n${paragraph(REGISTRY_NOTE, style, style.dim)}`;
  if (metric !== 'pinned_space') yield tupleLines(summary, style);

  const typeColumns: Column<(typeof types)[number]>[] = [
    { heading: 'bytes', cell: ({ bytes }) => formatBytes(bytes) },
    { heading: '', cell: ({ bytes }) => formatShare(bytes, reached), paint: style.dim },
    { heading: 'objects', cell: ({ objects }) => formatCount(objects) },
    { heading: 'type', cell: ({ type }) => type },
  ];
  if (types.length > 0) yield section('By type', table(types, typeColumns, style), style);
  const threadColumns: Column<(typeof threads)[number]>[] = [
    { heading: '', cell: ({ count }) => formatCount(count) },
    { heading: '', cell: ({ kind, count, place }) => `${kind}${count === 1 ? '' : 's'} ${place}` },
  ];
  if (threads.length > 0)
    yield section(
      'Fibers and coroutines',
      table(threads.slice(0, MOST_THREAD_PLACES), threadColumns, style),
      style,
    );
}
