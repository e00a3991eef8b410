// The report of `record --wall`.
import { formatCount, formatShare, formatTime } from '@ljprof/base';
import {
  type FiberGroup,
  isComplete,
  isFromInside,
  type Profile,
  stillFibersOf,
  totalOf,
  type Waiter,
  waitersOf,
  waitPlaceOf,
  type WaitPlace,
} from '@ljprof/profile';
import { paragraph, type TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { reportHeading, section } from '../heading';
import { fiberGroupJson } from './fiber-stacks';
import { locationText, namesText } from './stack-text';
import { stallRows, stallSection } from './stall-section';

const MOST_WAITS = 6;
/** A fiber that was there for less of the recording than this is not worth its lines. */
const LEAST_PRESENCE = 0.02;
const LEAST_SHARE = 0.0005;
const LEAST_DOUBT = 0.03;

function waiterJson(waiter: Waiter, top: number): object {
  const { name, fibers, milliseconds, running, waits } = waiter;
  return {
    name,
    fibers: fibers.slice(0, top),
    milliseconds,
    running,
    waits: waits.slice(0, top).map((wait) => ({
      name: wait.call,
      at: wait.caller?.name,
      milliseconds: wait.milliseconds,
      share: wait.milliseconds / milliseconds,
      leastShare: (wait.milliseconds - wait.mayHaveRun) / milliseconds,
    })),
  };
}

export function summarizeWall(profile: Profile, top: number): object {
  const { requests, fibers } = waitersOf(profile);
  return {
    kind: profile.kind,
    complete: isComplete(profile),
    metric: 'wall',
    milliseconds: totalOf(profile, 'wall'),
    requests: requests.slice(0, top).map((each) => waiterJson(each, top)),
    fibers: fibers.slice(0, top).map((each) => waiterJson(each, top)),
    still: stillFibersOf(profile).map(fiberGroupJson),
    stalls: stallRows(profile, top),
  };
}

/** A line of code makes a cell long, and must not be cut in the middle. */
const uncut = (style: TextStyle): TextStyle => ({ ...style, width: Infinity });

function placeColumns<Row>(
  profile: Profile,
  placeOf: (row: Row) => WaitPlace,
  style: TextStyle,
): Column<Row>[] {
  return [
    { heading: '', cell: (row) => placeOf(row).call, align: 'left', paint: style.cyan },
    {
      heading: '',
      cell: (row) => {
        const { caller } = placeOf(row);
        return caller ? locationText(profile, caller, style) : '';
      },
    },
  ];
}

function waiterLines(
  profile: Profile,
  waiter: Waiter,
  withNames: boolean,
  style: TextStyle,
): string {
  const { name, fibers, milliseconds, running, waits } = waiter;
  const { order, duration } = profile;
  const span = order ? order.to - order.from : duration;
  const atOnce = span ? milliseconds / span : 0;
  const facts = [
    formatTime(milliseconds),
    atOnce >= 0.05 && `${atOnce < 10 ? atOnce.toFixed(1) : formatCount(atOnce)} at a time`,
    withNames && fibers.length > 0 && fibers.join() !== name && `named ${namesText(fibers)}`,
  ];
  const shown = waits
    .slice(0, MOST_WAITS)
    .filter((wait) => wait.milliseconds >= LEAST_SHARE * milliseconds);
  const rest = milliseconds - running - shown.reduce((sum, wait) => sum + wait.milliseconds, 0);
  const rows: (WaitPlace & { milliseconds: number; mayHaveRun?: number })[] = [
    ...(isFromInside(profile) ? [] : [{ call: 'running', milliseconds: running }]),
    ...shown,
    ...(rest >= LEAST_SHARE * milliseconds ? [{ call: 'other waits', milliseconds: rest }] : []),
  ];
  const shareOf = ({ milliseconds: most, mayHaveRun = 0 }: (typeof rows)[number]): string =>
    (mayHaveRun >= LEAST_DOUBT * milliseconds ? [most - mayHaveRun, most] : [most])
      .map((each) => formatShare(each, milliseconds))
      .join(' to ');
  const columns: Column<(typeof rows)[number]>[] = [
    { heading: '', cell: (row) => shareOf(row).padStart(8) },
    ...placeColumns<(typeof rows)[number]>(profile, (row) => row, style),
  ];
  return `  ${name}  ${style.dim(facts.filter(Boolean).join(', '))}\n${table(rows, columns, uncut(style))}`;
}

function stillSection(profile: Profile, top: number, style: TextStyle): string {
  const groups = stillFibersOf(profile);
  if (groups.length === 0) return '';
  const columns: Column<FiberGroup>[] = [
    {
      heading: '',
      cell: ({ count, isEstimate }) => (isEstimate ? 'about ' : '') + formatCount(count),
    },
    { heading: '', cell: ({ names }) => namesText(names.map(({ name }) => name)), align: 'left' },
    ...placeColumns<FiberGroup>(profile, ({ stack }) => waitPlaceOf(stack), style),
  ];
  // The program's own fibers come before those of the server.
  const isOwn = ({ stack }: FiberGroup): number => Number(waitPlaceOf(stack).caller !== undefined);
  const shown = groups.toSorted((a, b) => isOwn(b) - isOwn(a)).slice(0, top);
  const left = groups
    .filter((group) => !shown.includes(group))
    .reduce((sum, { count }) => sum + count, 0);
  return section(
    isFromInside(profile)
      ? 'Fibers that were always seen in one place'
      : 'Fibers that stood still all through',
    table(shown, columns, uncut(style)) +
      (left > 0 ? `  ${style.dim(`and ${formatCount(left)} more`)}\n` : ''),
    style,
  );
}

export function* wallReport(
  profile: Profile,
  top: number,
  style: TextStyle,
  groups = '',
): Iterable<string> {
  const { requests, fibers } = waitersOf(profile);
  const { order, duration } = profile;
  const span = order ? order.to - order.from : duration;
  yield reportHeading(
    profile,
    `where fibers ran and waited${span ? `, over ${formatTime(span)}` : ''}`,
    style,
    'wall',
  );
  yield groups;
  const lasting = fibers.filter(({ milliseconds }) => milliseconds >= LEAST_PRESENCE * (span ?? 0));
  for (const [title, waiters, withNames] of [
    ['Requests', requests, false],
    [
      requests.length > 0 ? 'Other fibers that made progress' : 'Fibers that made progress',
      lasting,
      true,
    ],
  ] as const) {
    const lines = waiters
      .slice(0, top)
      .map((waiter) => waiterLines(profile, waiter, withNames, style));
    if (waiters.length > top)
      lines.push(`  ${style.dim(`and ${formatCount(waiters.length - top)} more`)}\n`);
    if (lines.length > 0) yield section(title, lines.join(''), style);
  }
  yield stillSection(profile, top, style);
  yield stallSection(profile, top, style);
  const ranges = isFromInside(profile)
    ? 'In the process, a fiber is seen only between its runs, so a wait has a range where it may hold time that ran. '
    : '';
  if (profile.values.samples)
    yield `\n${paragraph(`${ranges}For what ran, add --metric samples.`, style, style.dim)}`;
}
