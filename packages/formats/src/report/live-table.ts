// What `ljprof watch` shows of the last seconds.

import { formatCount, formatShare } from '@ljprof/base';
import {
  formatLocalTime,
  type FunctionTotal,
  longestStalls,
  type PlacedStall,
  inputsOf,
  type Profile,
  topFunctions,
  totalOf,
  valuesOf,
} from '@ljprof/profile';
import { bar } from '../text/charts';
import type { TextStyle } from '../text/style';
import { type Column, table } from '../text/table';
import { section } from './heading';

const BAR_WIDTH = 20;
/** An empty line, the title, and the headings of the columns. */
const SECTION_HEAD_LINES = 3;

/** How hard a server worked in some consecutive windows. */
export interface Load {
  /** The share of the time for which its main thread ran. */
  readonly busy: number;
  readonly requestsPerSecond?: number;
}

export function loadOf(windows: readonly Profile[]): Load {
  const sum = (amount: (window: Profile) => number): number =>
    windows.reduce((total, window) => total + amount(window), 0);
  const duration = sum((window) => window.duration ?? 0) || 1;
  const requests = sum((window) => inputsOf(window)[0].requests ?? NaN);
  return {
    busy: Math.min(
      1,
      sum((window) => totalOf(window, 'samples') * (window.interval ?? 0)) / duration,
    ),
    ...(!Number.isNaN(requests) && { requestsPerSecond: Math.round((1000 * requests) / duration) }),
  };
}

export interface ServerRow {
  readonly name: string;
  /** A server with no recent window has none. */
  readonly load?: Load;
  readonly trouble?: string;
}

function serverTable(servers: readonly ServerRow[], style: TextStyle): string {
  const columns: Column<ServerRow>[] = [
    { heading: 'busy', cell: ({ load }) => (load ? formatShare(load.busy, 1) : '') },
    { heading: '', cell: ({ load }) => bar(load?.busy ?? 0, BAR_WIDTH), paint: style.cyan },
    {
      heading: 'requests/s',
      cell: ({ load }) =>
        load?.requestsPerSecond === undefined ? '' : formatCount(load.requestsPerSecond),
    },
    {
      heading: 'server',
      cell: ({ name, trouble }) => (trouble ? `${name}: ${trouble}` : name),
      paint: (text, { trouble }) => (trouble ? style.yellow(text) : text),
    },
  ];
  return table(servers, columns, style);
}

function requestRows(profile: Profile): [name: string, samples: number][] {
  const totals = new Map<string, number>();
  valuesOf(profile, 'samples').forEach((value, row) => {
    const name = profile.rows.request?.[row];
    if (name) totals.set(name, (totals.get(name) ?? 0) + value);
  });
  return [...totals].sort((a, b) => b[1] - a[1]);
}

function stallTable(
  stalls: readonly PlacedStall[],
  namesServers: boolean,
  style: TextStyle,
): string {
  function whereOf({ stack, request, instance }: PlacedStall): string {
    const [lua, leaf] = [stack.findLast(({ kind }) => kind === 'lua'), stack.at(-1)];
    return [...new Set([namesServers && instance, request, lua?.name, leaf?.name])]
      .filter(Boolean)
      .join(' > ');
  }
  const columns: Column<PlacedStall>[] = [
    {
      heading: 'length',
      cell: ({ start, end, hasEnded }) =>
        `${hasEnded ? '' : 'over '}${formatCount(end - start)} ms`,
      paint: style.red,
    },
    { heading: 'from', cell: ({ start }) => formatLocalTime(start).slice(-8), align: 'left' },
    { heading: 'in', cell: whereOf },
  ];
  return table(stalls, columns, style);
}

const linesIn = (text: string): number => text.split('\n').length - 1;

/** The screen, in at most `height` lines. `sum` is of all the servers' recent windows, if there are any. */
export function liveTable(
  servers: readonly ServerRow[],
  sum: Profile | undefined,
  { height, top = Infinity }: { readonly height: number; readonly top?: number },
  style: TextStyle,
): string {
  const urgency = ({ load, trouble }: ServerRow): number => (trouble ? 2 : (load?.busy ?? 0));
  const most = Math.max(1, Math.floor(height / 4));
  const shown =
    servers.length > most
      ? servers.toSorted((a, b) => urgency(b) - urgency(a)).slice(0, most)
      : servers;
  let text = serverTable(shown, style);
  if (shown !== servers) text += `${style.dim(`  and ${servers.length - most} more`)}\n`;
  const samples = sum ? totalOf(sum, 'samples') : 0;
  if (!sum) return text;

  const few = Math.min(top, Math.max(1, Math.floor(height / 6)));
  const share = <Row>(heading: string, valueOf: (row: Row) => number): Column<Row> => ({
    heading,
    cell: (row) => formatShare(valueOf(row), samples),
  });
  const requests = requestRows(sum).slice(0, few);
  if (requests.length > 0) {
    const columns: Column<[string, number]>[] = [
      share('total', ([, value]) => value),
      { heading: 'request', cell: ([name]) => name },
    ];
    text += section('Requests', table(requests, columns, style), style);
  }

  const stalls = longestStalls(sum).slice(0, Math.ceil(few / 2));
  if (stalls.length > 0)
    text += section('Stalls', stallTable(stalls, servers.length > 1, style), style);

  const functions = topFunctions(sum);
  const lua = functions
    .filter(({ frame }) => frame.kind === 'lua')
    .sort((a, b) => b.total - a.total);
  const native = functions.filter(({ frame, self }) => frame.kind !== 'lua' && self > 0);
  const columns: Column<FunctionTotal>[] = [
    share('self', ({ self }) => self),
    share('total', ({ total }) => total),
    { heading: 'function', cell: ({ frame }) => frame.name },
  ];
  function addFunctions(title: string, rows: readonly FunctionTotal[], reserved: number): void {
    const room = Math.min(top, height - linesIn(text) - SECTION_HEAD_LINES - reserved);
    if (room > 0 && rows.length > 0)
      text += section(title, table(rows.slice(0, room), columns, style), style);
  }
  const forNative = Math.min(
    native.length,
    top,
    Math.floor((height - linesIn(text)) / 2) - SECTION_HEAD_LINES,
  );
  addFunctions('Lua functions by total', lua, forNative > 1 ? forNative + SECTION_HEAD_LINES : 0);
  addFunctions('Native code, builtins and the VM by self', native, 0);
  return text;
}
