// What a recording knows of its process that no graph shows.
import { formatBytes, formatCount, formatPlural, formatShare, formatTime } from '@ljprof/base';
import {
  flushesOf,
  inputsOf,
  interpretedFunctions,
  type Profile,
  stillFibersOf,
  waitPlaceOf,
} from '@ljprof/profile';
import { explanationOf } from '../labels/blocker-wording';
import { coverageText } from './coverage';
import { flushTexts } from './flushes';
import { threadsOf } from './threads';

export interface FactTable {
  readonly title: string;
  /** What it comes to, in a few words. */
  readonly summary: string;
  readonly note?: string;
  /** Each is some figures, and then what they are of. */
  readonly rows: readonly (readonly string[])[];
}

function threadTable(profile: Profile): FactTable | undefined {
  const threads = threadsOf(profile);
  return (
    threads && {
      title: 'Threads',
      summary: `the main thread was ${formatShare(threads[0].busy, 1)} busy`,
      note: 'The samples are of the main thread alone.',
      rows: threads.map(({ cpu, busy, name }) => [formatTime(cpu), formatShare(busy, 1), name]),
    }
  );
}

function stillTable(profile: Profile): FactTable {
  const groups = stillFibersOf(profile);
  const count = groups.reduce((sum, group) => sum + group.count, 0);
  return {
    title: 'Still fibers',
    summary: `${formatPlural(count, 'fiber')} stood in one place all through`,
    note: 'The graph leaves them out, so that fibers with nothing to do do not hide the others.',
    rows: groups.map(({ count, names, stack }) => {
      const { call, caller } = waitPlaceOf(stack);
      const name = `${names[0]?.name ?? 'unnamed'}${names.length > 1 ? ' and others' : ''}`;
      return [formatCount(count), `${name}: ${call}${caller ? ` in ${caller.name}` : ''}`];
    }),
  };
}

function interpretedTable(profile: Profile): FactTable {
  const functions = profile.values.samples ? interpretedFunctions(profile) : [];
  return {
    title: 'Not compiled',
    summary: `${formatPlural(functions.length, 'hot function')} ran in the interpreter`,
    rows: functions.map(({ frame, samples, blocker }) => [
      formatPlural(samples, 'sample'),
      blocker ? `${frame.name}: ${explanationOf(blocker)}` : frame.name,
    ]),
  };
}

function flushTable(profile: Profile): FactTable | undefined {
  const flushes = flushesOf(profile);
  if (!flushes?.count) return undefined;
  const { title, lines } = flushTexts(flushes);
  return { title, summary: '', rows: lines.map((line) => [line]) };
}

function snapshotTables(profile: Profile): FactTable[] {
  const [{ snapshot } = { snapshot: undefined }, ...others] = inputsOf(profile);
  if (!snapshot || others.length > 0) return [];
  const { types, threads, reached, luaHeap } = snapshot;
  return [
    {
      title: 'By type',
      summary: `the walk reached ${formatBytes(reached)}${luaHeap ? ` of a Lua heap of ${formatBytes(luaHeap)}` : ''}`,
      note: coverageText(snapshot, profile),
      rows: types.map(({ bytes, objects, type }) => [
        formatBytes(bytes),
        formatShare(bytes, reached),
        formatPlural(objects, 'object'),
        type,
      ]),
    },
    {
      title: 'Fibers and coroutines',
      summary: formatCount(threads.reduce((sum, { count }) => sum + count, 0)),
      rows: threads.map(({ count, kind, place }) => [
        formatCount(count),
        `${kind}${count === 1 ? '' : 's'} ${place}`,
      ]),
    },
  ];
}

export function factTables(profile: Profile): FactTable[] {
  return [threadTable, stillTable, interpretedTable, flushTable, snapshotTables]
    .flatMap((tablesOf) => tablesOf(profile) ?? [])
    .filter(({ rows }) => rows.length > 0);
}
