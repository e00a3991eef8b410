// Keeps the books of each size of block, from sweep to sweep. Blocks from before the recording have no
// site, so their size is all that can show what took their place.
import { integerOf } from './entry';

/** Text varies in length, so sizes are rounded: small ones to 8 bytes, and the others by their logarithm. */
export const SMALL_SIZES: u32 = 128;
export const SIZES: u32 = 192;
/** A boxed pointer often has a finalizer, and is then freed one sweep later. */
const LARGEST_POINTER: f64 = 24;
const MOST_PAGES: u32 = 16;
/** The first page and this many of the latest are never joined to another. */
const LATEST_PAGES: u32 = 4;

/** What happened to one size since the page before. */
@unmanaged
export class Account {
  /** The change in how many blocks the collector spared. */
  gained: i32;
  /** The blocks that it freed: those from before the recording, and new ones that it had once spared. */
  oldFrees: i32;
  sparedFrees: i32;
}

const PAGE_BYTES = <u32>(SIZES * offsetof<Account>());
/** A page has an `Account` for each size, and ends with the sweep that began at its time. */
export const PAGES = memory.data(<i32>(MOST_PAGES * PAGE_BYTES), 8);
export const PAGE_TIMES = memory.data(<i32>(MOST_PAGES * 8), 8);
let pages: u32 = 0;

export function pageCount(): u32 {
  return pages;
}

export function placeOf(size: f64): u32 {
  if (size < <f64>(8 * SMALL_SIZES)) return integerOf(size) / 8;
  const quarterOctaves = <u32>(
    ((reinterpret<u64>(size) - reinterpret<u64>(8.0 * SMALL_SIZES)) >> 50)
  );
  return min(SMALL_SIZES + quarterOctaves, SIZES - 1);
}

function timeOf(page: u32): f64 {
  return load<f64>(PAGE_TIMES + 8 * page);
}

function accountOf(page: u32, size: f64): Account {
  return changetype<Account>(PAGES + page * PAGE_BYTES + placeOf(size) * offsetof<Account>());
}

/** Joins the two pages that cover the least time. */
function makeRoom(): void {
  let first: u32 = 1;
  for (let page: u32 = 2; page + 1 < pages - LATEST_PAGES; page++)
    if (timeOf(page + 1) - timeOf(page - 1) < timeOf(first + 1) - timeOf(first - 1)) first = page;
  const start = PAGES + first * PAGE_BYTES;
  for (let at = start; at < start + PAGE_BYTES; at += 4)
    store<i32>(at + PAGE_BYTES, load<i32>(at) + load<i32>(at + PAGE_BYTES));
  const later = --pages - first;
  memory.copy(start, start + PAGE_BYTES, later * PAGE_BYTES);
  memory.copy(PAGE_TIMES + 8 * first, PAGE_TIMES + 8 * (first + 1), 8 * later);
  memory.fill(PAGES + pages * PAGE_BYTES, 0, PAGE_BYTES);
}

export class Turnover {
  static sweepBegan(now: f64): void {
    if (pages === MOST_PAGES) makeRoom();
    store<f64>(PAGE_TIMES + 8 * pages++, now);
  }

  /** The first sweep frees what was garbage already when the recording began. */
  @inline static oldBlockFreed(size: f64): void {
    if (pages < 2) return;
    const account = accountOf(pages - 1, size);
    account.gained--;
    account.oldFrees += <i32>(size > LARGEST_POINTER || pages > 2);
  }

  /** Enters a block on the page of the first sweep that spared it. */
  static spared(size: f64, birth: f64): void {
    let page = pages;
    while (page > 0 && timeOf(page - 1) > birth) page--;
    if (page < pages) accountOf(page, size).gained++;
  }

  static sparedBlockDied(size: f64, birth: f64): void {
    if (pages === 0) return;
    Turnover.spared(size, birth);
    const account = accountOf(pages - 1, size);
    account.gained--;
    account.sparedFrees++;
  }
}
