import { formatCount, formatShare } from '@ljprof/base';
import type { CollectorWork } from '@ljprof/profile';
import { paragraph, type TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { section } from '../heading';

const LARGE_SHARE = 0.1;
/** A row with less of the collector's time is left out. */
const LEAST_ROW_SHARE = 0.01;

const KINDS = [
  ['allocation', 'allocation'],
  ['large', 'large allocations'],
  ['explicit', 'explicit collections'],
  ['finalizer', 'finalizers'],
  ['unknown', 'not known'],
] as const;

interface Totals {
  readonly samples: number;
  readonly inCollector: number;
}

const sumOf = (work: readonly CollectorWork[]): number =>
  work.reduce((sum, { samples }) => sum + samples, 0);

const UNPLACED = {
  allocation: 'no Lua code is known',
  large: 'no sample shows who makes them; --memory can, where the server has it',
  explicit: 'no Lua code is known',
  finalizer: 'a finalizer in C',
  unknown: 'jit.profile reports these too late to tell; the sampler or --memory can',
};

function placeOf({ kind, request, name, calls }: CollectorWork): string {
  if (request && !name && !calls) return 'Tarantool, as it takes the request or sends the reply';
  if (name === undefined) return calls ?? UNPLACED[kind];
  return calls === undefined ? name : `${name}, in ${calls}`;
}

/** `work` is undefined for a dump, which has no Lua stack for the collector's samples. */
export function collectorSection(
  work: readonly CollectorWork[] | undefined,
  { samples, inCollector }: Totals,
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
    const isDivided = kind === 'large' && ofKind.some(({ name, calls }) => name ?? calls);
    const heading = style.dim(
      `  ${title}${isDivided ? ', divided by an estimate' : ''}: ${formatShare(sumOf(ofKind), samples)}`,
    );
    return sumOf(ofKind) >= LEAST_ROW_SHARE * all
      ? `${heading}\n${table(rows, columns, style)}`
      : '';
  });
  return section(
    `Who makes the collector work (${formatShare(all, samples)})`,
    parts.join(''),
    style,
  );
}
