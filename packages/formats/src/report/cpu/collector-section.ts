import { formatCount, formatShare } from '@ljprof/base';
import type { CollectorWork } from '@ljprof/profile';
import { paragraph, type TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { section } from '../heading';

const LARGE_SHARE = 0.1;
/** A row with less of the collector's time is left out. */
const LEAST_ROW_SHARE = 0.01;

const LARGE_ALLOCATIONS =
  'In the process, the work that a large allocation causes is seen only at the small ones after it, so code that makes large strings, tables or cdata may be missing here.';

const KINDS = [
  ['allocation', 'allocation'],
  ['large', 'large allocations, divided by an estimate'],
  ['explicit', 'explicit collections'],
  ['finalizer', 'finalizers'],
] as const;

interface Totals {
  readonly samples: number;
  readonly inCollector: number;
  readonly isInProcess: boolean;
}

const sumOf = (work: readonly CollectorWork[]): number =>
  work.reduce((sum, { samples }) => sum + samples, 0);

const UNPLACED = {
  allocation: 'no Lua code is known',
  large: 'no sample shows who makes them; record for longer, or with --memory',
  explicit: 'no Lua code is known',
  finalizer: 'a finalizer in C',
};

function placeOf({ kind, name, calls }: CollectorWork): string {
  if (name === undefined) return calls ?? UNPLACED[kind];
  return calls === undefined ? name : `${name}, in ${calls}`;
}

/** `work` is undefined for a dump, which has no Lua stack for the collector's samples. */
export function collectorSection(
  work: readonly CollectorWork[] | undefined,
  { samples, inCollector, isInProcess }: Totals,
  top: number,
  style: TextStyle,
): string {
  const all = work ? sumOf(work) : inCollector;
  if (all < LARGE_SHARE * samples) return '';
  if (!work) {
    const note = `The collector takes ${formatShare(all, samples)}, and that is the doing of whoever allocates. A dump does not say who; the report of a recording by \`ljprof record\` does.`;
    return `\n${paragraph(note, style)}`;
  }
  const hasRequests = work.some(({ request }) => request);
  const columns: Column<CollectorWork>[] = [
    { heading: '', cell: (row) => formatCount(row.samples) },
    { heading: '', cell: (row) => formatShare(row.samples, samples), paint: style.dim },
    ...(hasRequests
      ? [
          {
            heading: '',
            cell: ({ request = '' }: CollectorWork) => request,
            align: 'left',
          } as const,
        ]
      : []),
    { heading: '', cell: placeOf },
  ];
  const parts = KINDS.map(([kind, title]) => {
    const ofKind = work.filter((row) => row.kind === kind);
    const rows = ofKind.filter((row) => row.samples >= LEAST_ROW_SHARE * all).slice(0, top);
    const heading = style.dim(`  ${title}: ${formatShare(sumOf(ofKind), samples)}`);
    return sumOf(ofKind) >= LEAST_ROW_SHARE * all
      ? `${heading}\n${table(rows, columns, style)}`
      : '';
  });
  const note =
    isInProcess && work.some(({ kind }) => kind === 'allocation')
      ? `\n${paragraph(LARGE_ALLOCATIONS, style, style.dim)}`
      : '';
  return (
    section(`Who makes the collector work (${formatShare(all, samples)})`, parts.join(''), style) +
    note
  );
}
