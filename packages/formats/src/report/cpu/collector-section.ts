import { formatCount, formatShare } from '@ljprof/base';
import type { CollectorLine, CollectorWork } from '@ljprof/profile';
import { paragraph, type TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { section } from '../heading';

const LARGE_SHARE = 0.1;
/** A row with less of the collector's time is left out. */
const LEAST_ROW_SHARE = 0.01;

const KINDS = [
  ['allocation', 'small allocations'],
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

const NO_SHARES =
  'A step of the collector does not tell whose bytes it is for, so the lines that allocate have no shares, only a count of the samples that caught them at it. --memory counts bytes, where the server has it.';

type Row = CollectorLine &
  Pick<CollectorWork, 'kind'> & { readonly samples?: number; readonly caught?: number };

function placeOf({ kind, request, name, calls }: Row): string {
  if (request && !name && !calls) return 'Tarantool, as it takes the request or sends the reply';
  if (name === undefined) return calls ?? UNPLACED[kind];
  return calls === undefined ? name : `${name}, in ${calls}`;
}

function tableOf(rows: readonly Row[], all: number, style: TextStyle): string {
  const columns: Column<Row>[] = [
    { heading: '', cell: ({ caught, samples = caught }) => (samples ? formatCount(samples) : '') },
    {
      heading: '',
      cell: ({ samples }) => (samples ? formatShare(samples, all) : ''),
      paint: style.dim,
    },
    { heading: '', cell: ({ request = '' }) => request, align: 'left' },
    { heading: '', cell: placeOf },
  ];
  return table(
    rows,
    columns.filter(({ cell }, index) => index === 0 || rows.some(cell)),
    style,
  );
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
  const shown = work.filter((each) => each.samples >= LEAST_ROW_SHARE * all);
  const parts = KINDS.map(([kind, title]) => {
    const sum = sumOf(work.filter((each) => each.kind === kind));
    const ofKind = shown.filter((each) => each.kind === kind);
    const lines = ofKind.at(0)?.lines?.map((line) => ({ kind, ...line })) ?? [];
    const seen = lines.length > 0 ? ', with the lines that were seen to make them' : '';
    const heading = style.dim(`  ${title}: ${formatShare(sum, samples)}${seen}`);
    const rows = tableOf((seen ? lines : ofKind).slice(0, top), samples, style);
    return sum >= LEAST_ROW_SHARE * all ? `${heading}\n${rows}` : '';
  });
  const note = shown.some(({ lines }) => lines?.length)
    ? paragraph(NO_SHARES, style, style.dim)
    : '';
  return section(
    `Who makes the collector work (${formatShare(all, samples)})`,
    parts.join('') + note,
    style,
  );
}
