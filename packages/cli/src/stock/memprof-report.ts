import { originalBytes } from '@ljprof/base';
import { compareText } from '@ljprof/profile';
import type { Account, Activity } from './ledger';

export interface StockOptions {
  readonly leakOnly: boolean;
  readonly humanReadable: boolean;
}

const UNITS = ['B', 'KiB', 'MiB', 'GiB'];
const ESCAPED_NEWLINE = '\\x0A';

function humanBytes(bytes: number): string {
  let unit = 0;
  let size = bytes;
  for (; size >= 1024 && unit < UNITS.length - 1; unit++) size /= 1024;
  if (Number.isInteger(size)) return `${size}${UNITS[unit]}`;
  // C's printf rounds a tie to the even digit, and toFixed rounds it up.
  const isTieDown = (size * 100) % 2 === 0.5;
  return `${(isTieDown ? Math.floor(size * 100) / 100 : size).toFixed(2)}${UNITS[unit]}`;
}

/** Largest first, and then by the bytes of the name, as Lua compares strings. */
function ranked(accounts: Iterable<Account>, valueOf: (account: Account) => number): Account[] {
  const keyOf = ({ name }: Account): string =>
    Array.from(originalBytes(name), (byte) => String.fromCharCode(byte)).join('');
  return Array.from(accounts, (account) => ({
    account,
    value: valueOf(account),
    key: keyOf(account),
  }))
    .filter(({ value }) => value > 0)
    .sort((a, b) => b.value - a.value || compareText(a.key, b.key))
    .map(({ account }) => account);
}

/** The lines of the stock `luajit-parse-memprof`, without line breaks. Names keep their `\xNN` escapes. */
export function* stockMemprofLines(
  accounts: readonly Account[],
  aliases: ReadonlyMap<string, string>,
  { leakOnly, humanReadable }: StockOptions,
): Iterable<string> {
  const bytes = (count: number): string => (humanReadable ? humanBytes(count) : `${count}B`);

  function* activities(
    title: string,
    activityOf: (account: Account) => Activity,
  ): Iterable<string> {
    yield title;
    for (const account of ranked(accounts, (each) => activityOf(each).events)) {
      const { events, allocatedBytes, freedBytes, overrides } = activityOf(account);
      yield `${account.name}: ${events} events\t+${bytes(allocatedBytes)}\t-${bytes(freedBytes)}`;
      if (overrides.size === 0) continue;
      yield '\tOverrides:';
      for (const { name } of ranked(overrides, () => 1)) yield `\t\t${name}`;
      yield '';
    }
    yield '';
  }

  if (!leakOnly) {
    yield* activities('ALLOCATIONS', ({ allocations }) => allocations);
    yield* activities('REALLOCATIONS', ({ reallocations }) => reallocations);
    yield* activities('DEALLOCATIONS', ({ frees }) => frees);
  }

  yield 'HEAP SUMMARY:';
  for (const { name, liveBytes, allocations, reallocations, lostBlocks } of ranked(
    accounts,
    (each) => each.liveBytes,
  )) {
    yield `${name} holds ${bytes(liveBytes)}: ${allocations.events + reallocations.events} allocs, ${lostBlocks} frees`;
  }
  yield '';

  if (aliases.size > 0) yield 'ALIASES:';
  for (const [source, alias] of aliases) {
    yield `${alias}:`;
    // The stock parser skips blank lines, and does not count them.
    const lines = source.split(ESCAPED_NEWLINE).filter((line) => line !== '');
    yield* lines.map((line, index) => `${index + 1}\t| ${line}`);
    yield* ['', ''];
  }
}
