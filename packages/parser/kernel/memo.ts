// Samples by their bytes, each with the tally that it counts in. The size is fixed: when it is
// full, it starts again.

import { Bytes } from './bytes';
import { BATCH, BATCH_BYTES, MEMO, MEMO_BYTES, outcome, WINDOW } from './layout';

const MAX_ENTRIES: u32 = 1 << 16;
const CELL_COUNT: u32 = 2 * MAX_ENTRIES;
const MAX_PROBES: u32 = 32;
const MAX_LENGTH: u32 = 1 << 20;
/** A 0 inside a sample is the line of a main chunk. A sample with more of them is not remembered. */
const MAX_INNER_ZEROS: u32 = 4;
const LIST_COUNT: u32 = 1 << 14;
const TRACE_HEADER: u8 = 9;
const FORGOTTEN: i32 = -1;

const CELLS: usize = MEMO;
const LISTS: usize = CELLS + 4 * CELL_COUNT;
const LINKS: usize = LISTS + 4 * LIST_COUNT;
const ENTRIES: usize = LINKS + (6 << 20);
const ENTRIES_END: usize = MEMO + MEMO_BYTES;

/** The sample's bytes follow it. */
@unmanaged
class Entry {
  tally: i32;
  length: u32;
  cell: usize;
  hash: u32;

  @inline get bytes(): usize {
    return changetype<usize>(this) + offsetof<Entry>();
  }

  @inline static sizeFor(length: u32): usize {
    return (offsetof<Entry>() + length + 15) & ~15;
  }
}

/** One of the entries that a change to a Lua function makes wrong. */
@unmanaged
class Link {
  entry: Entry;
  next: usize;
  list: usize;
}

let entryCount: u32 = 0;
let entriesEnd = ENTRIES;
let linksEnd = LINKS;
let innerZeros: u32 = 0;
let hash: u64 = 0;

class Lookup {
  /** Adds the bytes up to the next 0 to `hash`, and returns the address after that 0. */
  @inline static hashToZero(from: usize): usize {
    let at = from;
    let sum = hash;
    let zeros = i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(0)));
    while (zeros === 0) {
      sum = rotl((sum ^ load<u64>(at)) * 0x9e3779b97f4a7c15, 31) + load<u64>(at, 8);
      at += 16;
      zeros = i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(0)));
    }
    const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const rest = v128.and(v128.load(at), i8x16.lt_s(lanes, i8x16.splat(<i8>ctz(zeros))));
    sum =
      rotl((sum ^ i64x2.extract_lane(rest, 0)) * 0x9e3779b97f4a7c15, 31) +
      i64x2.extract_lane(rest, 1);
    hash = (sum ^ (sum >> 32)) * 0xc2b2ae3d27d4eb4f;
    return at + ctz(zeros) + 1;
  }

  /** The cell that holds the sample, or the empty one where it belongs; 0 if there is neither. */
  @inline static cellOf(start: usize, length: u32): usize {
    const key = <u32>(hash >> 32);
    for (let probe: u32 = 0; probe < MAX_PROBES; probe++) {
      const cell = CELLS + 4 * (((key >> 15) + probe) & (CELL_COUNT - 1));
      if (load<usize>(cell) === 0) return cell;
      const entry = load<Entry>(cell);
      if (
        entry.hash === key &&
        entry.length === length &&
        Bytes.areSame(entry.bytes, start, length)
      )
        return cell;
    }
    return 0;
  }

  /** The entry of the sample at an address, or 0. Every entry ends at some 0 byte. */
  @inline static entryAt(start: usize, limit: usize): usize {
    hash = 0;
    let end = start + 1;
    for (let zeros: u32 = 0; zeros <= innerZeros; zeros++) {
      end = Lookup.hashToZero(end);
      if (end > limit) return 0;
      const cell = Lookup.cellOf(start, <u32>(end - start));
      if (cell !== 0 && load<usize>(cell) !== 0) return load<usize>(cell);
    }
    return 0;
  }
}

/** Passes over the remembered samples that come next. Puts their tallies in the batch, and counts them. */
export function matchSamples(position: u32, end: u32): u32 {
  const limit = WINDOW + end;
  let at = WINDOW + position;
  let count: u32 = 0;
  while (count < <u32>BATCH_BYTES / 4 && at < limit && load<u8>(at) < TRACE_HEADER) {
    const found = Lookup.entryAt(at, limit);
    const entry = changetype<Entry>(found);
    if (found === 0 || entry.tally === FORGOTTEN) break;
    store<i32>(BATCH + 4 * count++, entry.tally);
    at += entry.length;
  }
  outcome.position = <u32>(at - WINDOW);
  return count;
}

export function memoHasRoom(length: u32, links: u32): bool {
  return (
    entryCount < MAX_ENTRIES &&
    entriesEnd + Entry.sizeFor(min(length, MAX_LENGTH)) <= ENTRIES_END &&
    linksEnd + links * offsetof<Link>() <= ENTRIES
  );
}

/** Returns the sample's entry, or 0 if it is not one to remember. There must be room. */
export function rememberSample(position: u32, length: u32, tally: i32): usize {
  if (length > MAX_LENGTH) return 0;
  const start = WINDOW + position;
  let zeros: u32 = 0;
  hash = 0;
  for (let at = Lookup.hashToZero(start + 1); at < start + length; at = Lookup.hashToZero(at))
    zeros++;
  const cell = Lookup.cellOf(start, length);
  if (zeros > MAX_INNER_ZEROS || cell === 0) return 0;
  innerZeros = max(innerZeros, zeros);

  if (load<usize>(cell) === 0) {
    const added = changetype<Entry>(entriesEnd);
    added.length = length;
    added.cell = cell;
    added.hash = <u32>(hash >> 32);
    memory.copy(added.bytes, start, length);
    store<Entry>(cell, added);
    entriesEnd += Entry.sizeFor(length);
    entryCount++;
  }
  load<Entry>(cell).tally = tally;
  return load<usize>(cell);
}

/** Slots may share a list, which only makes a change forget more. */
function listOf(slot: i32): usize {
  return LISTS + 4 * ((<u32>slot) & (LIST_COUNT - 1));
}

export function dependOnLua(entry: usize, slot: i32): void {
  const list = listOf(slot);
  const first = load<usize>(list);
  if (first !== 0 && changetype<usize>(changetype<Link>(first).entry) === entry) return;
  const link = changetype<Link>(linksEnd);
  link.entry = changetype<Entry>(entry);
  link.next = first;
  link.list = list;
  store<usize>(list, linksEnd);
  linksEnd += offsetof<Link>();
}

export function forgetLua(slot: i32): void {
  for (let link = load<usize>(listOf(slot)); link !== 0; link = changetype<Link>(link).next) {
    changetype<Link>(link).entry.tally = FORGOTTEN;
  }
  store<usize>(listOf(slot), 0);
}

/** Returns how many samples there were. It takes time in proportion to that. */
export function forgetSamples(): u32 {
  for (let at = ENTRIES; at < entriesEnd; at += Entry.sizeFor(changetype<Entry>(at).length)) {
    store<usize>(changetype<Entry>(at).cell, 0);
  }
  for (let at = LINKS; at < linksEnd; at += offsetof<Link>())
    store<usize>(changetype<Link>(at).list, 0);
  const forgotten = entryCount;
  entryCount = innerZeros = 0;
  entriesEnd = ENTRIES;
  linksEnd = LINKS;
  return forgotten;
}
