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

  @inline static at(page: u32, place: u32): Account {
    return changetype<Account>(PAGES + page * PAGE_BYTES + place * offsetof<Account>());
  }
}

const PAGE_BYTES = <u32>(SIZES * offsetof<Account>());
/** A page has an `Account` for each size, and ends with the sweep that began at its time. */
export const PAGES = memory.data(<i32>(MOST_PAGES * PAGE_BYTES), 8);
/** Each is an `f32`, as a birth is. A page that has not begun has 0. */
export const PAGE_TIMES = memory.data(<i32>(MOST_PAGES * 4), 16);
let pages: u32 = 0;

export function pageCount(): u32 {
  return pages;
}

function timeOf(page: u32): f32 {
  return load<f32>(PAGE_TIMES + 4 * page);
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
  memory.copy(PAGE_TIMES + 4 * first, PAGE_TIMES + 4 * (first + 1), 4 * later);
  memory.fill(PAGES + pages * PAGE_BYTES, 0, PAGE_BYTES);
}

export class Turnover {
  @inline static placeOf(size: f64): u32 {
    if (size < <f64>(8 * SMALL_SIZES)) return integerOf(size) / 8;
    const quarterOctaves = <u32>(
      ((reinterpret<u64>(size) - reinterpret<u64>(8.0 * SMALL_SIZES)) >> 50)
    );
    return min(SMALL_SIZES + quarterOctaves, SIZES - 1);
  }

  static sweepBegan(now: f64): void {
    if (pages === MOST_PAGES) makeRoom();
    store<f32>(PAGE_TIMES + 4 * pages++, <f32>now);
  }

  /** The first sweep frees what was garbage already when the recording began. */
  @inline static oldBlockFreed(size: f64): void {
    if (pages < 2) return;
    const account = Account.at(pages - 1, Turnover.placeOf(size));
    account.gained--;
    account.oldFrees += <i32>(size > LARGEST_POINTER || pages > 2);
  }

  /** Enters a block on the page of the first sweep that spared it. */
  @inline static spared(place: u32, birth: f64): void {
    // All pages are compared at once, since births come in no order that a processor could predict.
    const born = f32x4.splat(<f32>birth);
    const areLater = i8x16.narrow_i16x8_s(
      i16x8.narrow_i32x4_s(
        f32x4.gt(v128.load(PAGE_TIMES), born),
        f32x4.gt(v128.load(PAGE_TIMES, 16), born),
      ),
      i16x8.narrow_i32x4_s(
        f32x4.gt(v128.load(PAGE_TIMES, 32), born),
        f32x4.gt(v128.load(PAGE_TIMES, 48), born),
      ),
    );
    const laterPages = i8x16.bitmask(areLater);
    if (laterPages !== 0) Account.at(ctz(laterPages), place).gained++;
  }

  @inline static sparedBlockDied(size: f64, birth: f64): void {
    if (pages === 0) return;
    const place = Turnover.placeOf(size);
    Turnover.spared(place, birth);
    const account = Account.at(pages - 1, place);
    account.gained--;
    account.sparedFrees++;
  }
}
