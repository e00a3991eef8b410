import { formatAmount, formatCount, formatPlural, formatShare, formatValue } from '@ljprof/base';
import { type Change, metricInfo, type ProfileDiff, type Side } from '@ljprof/profile';
import { diffVerdict, type Notice } from '@ljprof/views';
import { paragraph, type TextStyle } from '../text/style';
import { type Column, table } from '../text/table';
import { noticeLines, section } from './heading';

export interface DiffTableOptions {
  /** What to call the two sides. They must be printable. */
  readonly names: readonly [before: string, after: string];
  /** It must be printable. */
  readonly title?: string;
  readonly notices?: readonly Notice[];
  readonly top: number;
  readonly style: TextStyle;
}

/** Most functions that come and go were caught by one sample, so few of them are listed. */
const MOST_ARRIVALS = 5;

function valueText(diff: ProfileDiff, value: number): string {
  return diff.absolute
    ? formatValue(value, metricInfo(diff, diff.metric).unit)
    : formatShare(value, 1);
}

/** `+8.3 pt` for a share, and `-1.20 MiB` or `+165` for an amount. */
export function growthText(diff: ProfileDiff, growth: number): string {
  const size = Math.abs(growth);
  const text = diff.absolute ? valueText(diff, size) : `${(100 * size).toFixed(1)} pt`;
  return /[1-9]/.test(text) ? `${growth > 0 ? '+' : '-'}${text}` : text;
}

function noteOn({ totalBefore, totalAfter, noise }: Change): string {
  const notes = [totalBefore === 0 && 'new', totalAfter === 0 && 'gone', noise && 'noise'];
  return notes.filter(Boolean).join(', ');
}

function nameColumn(diff: ProfileDiff): Column<Change> {
  return {
    heading: metricInfo(diff, diff.metric).subject,
    cell: ({ name, holds }) => (holds ? `${name}, now ${holds}` : name),
  };
}

/** `changes` are largest first. Noise never takes the place of a real change. */
function changeTable(
  diff: ProfileDiff,
  changes: Change[],
  { top, style }: DiffTableOptions,
): string {
  const realFirst = changes.toSorted((a, b) => Number(a.noise) - Number(b.noise));
  const chosen = new Set(realFirst.slice(0, top));
  const dimNoise = (text: string, { noise }: Change): string => (noise ? style.dim(text) : text);
  const { subject } = metricInfo(diff, diff.metric);
  const total: Column<Change> = {
    heading: 'with callees',
    cell: ({ totalBefore, totalAfter }) => growthText(diff, totalAfter - totalBefore),
  };
  const columns: Column<Change>[] = [
    {
      heading: 'self',
      cell: ({ before, after }) => growthText(diff, after - before),
      paint: (text, { before, after, noise }) =>
        (noise ? style.dim : after > before ? style.red : style.green)(text),
    },
    { heading: 'before', cell: ({ before }) => valueText(diff, before) },
    { heading: 'after', cell: ({ after }) => valueText(diff, after) },
    ...(subject === 'function' ? [total] : []),
    { heading: '', cell: noteOn, align: 'left' },
    nameColumn(diff),
  ];
  const rows = changes.filter((change) => chosen.has(change));
  const body = table(
    rows,
    columns.map((column) => ({ paint: dimNoise, ...column })),
    style,
  );
  const rest = realFirst.slice(top);
  if (rest.length === 0) return body;
  const real = rest.filter(({ noise }) => !noise).length;
  const verdict = real === 0 ? 'within noise' : `${formatCount(real)} beyond noise; see --top`;
  return `${body}  ${style.dim(`and ${formatCount(rest.length)} more, ${verdict}`)}\n`;
}

/** What only one side has, by total, so that a new caller shows even with no self value. */
function arrivals(
  diff: ProfileDiff,
  title: string,
  only: Change[],
  options: DiffTableOptions,
): string {
  if (only.length === 0) return '';
  const totalOf = ({ totalBefore, totalAfter }: Change): number => totalBefore + totalAfter;
  const rows = only
    .sort((a, b) => totalOf(b) - totalOf(a))
    .slice(0, Math.min(options.top, MOST_ARRIVALS));
  const name = nameColumn(diff);
  const columns = [
    { heading: 'total', cell: (row: Change) => valueText(diff, totalOf(row)) },
    name,
  ];
  const heading = `${title}: ${formatPlural(only.length, name.heading)}`;
  return section(heading, table(rows, columns, options.style), options.style);
}

/** The holders that gained entries, and had room for them. */
function fillingTables(diff: ProfileDiff, { top, style }: DiffTableOptions): string {
  const rows = diff.changes
    .filter(({ before, after, newEntries }) => newEntries && after <= before)
    .sort((a, b) => (b.newEntries ?? 0) - (a.newEntries ?? 0))
    .slice(0, top);
  const gained = {
    heading: 'entries',
    cell: (row: Change) => `+${formatCount(row.newEntries ?? 0)}`,
  };
  const body = table(rows, [gained, nameColumn(diff)], style);
  return rows.length > 0 ? section('Gained entries, in room that they had', body, style) : '';
}

export function* diffTable(diff: ProfileDiff, options: DiffTableOptions): Iterable<string> {
  const { names, title, notices = [], style } = options;
  const { changes } = diff;
  const { label, unit, subject } = metricInfo(diff, diff.metric);
  const amount = (side: Side, sum: number): string =>
    diff.inconclusive?.includes(side) ? 'not conclusive' : formatAmount(sum, unit);
  yield `${style.bold(title ? `${title}: ${label}` : label)}\n`;
  yield `  before  ${names[0]}, ${amount('before', diff.sumBefore)}\n`;
  yield `  after   ${names[1]}, ${amount('after', diff.sumAfter)}\n`;
  const lines = noticeLines(notices, style);
  if (lines) yield `\n${lines}`;
  yield `\n${paragraph(diffVerdict(diff), style)}`;
  if (diff.inconclusive) return;

  const grew = changes.filter(({ before, after }) => after > before);
  const shrank = changes.filter(({ before, after }) => after < before).reverse();
  if (grew.length > 0) yield section('Grew', changeTable(diff, grew, options), style);
  if (subject === 'holder') yield fillingTables(diff, options);
  if (shrank.length > 0) yield section('Shrank', changeTable(diff, shrank, options), style);
  if (subject === 'holder') return;
  yield arrivals(
    diff,
    'Appeared',
    changes.filter(({ totalBefore }) => totalBefore === 0),
    options,
  );
  yield arrivals(
    diff,
    'Vanished',
    changes.filter(({ totalAfter }) => totalAfter === 0),
    options,
  );
}
