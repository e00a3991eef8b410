// Memory in sizes of 2^n or 3 * 2^n bytes. WebAssembly's memory grows in place, so growing never
// needs room for two copies.

import { outOfMemory } from './host';

const PAGE_BYTES: u64 = 65536;
/** Growing has a price, and a page that is not written has none. */
const LEAST_GROWTH_SHIFT = 2;
const CACHE_LINE: u64 = 64;

/** For each size, the first piece that was given back. Each starts with the address of the next. */
const SPARE = memory.data(64 * 4, 4);

let end: u64 = __heap_base;

function spareListFor(bytes: usize): usize {
  assert(popcnt(bytes) === 1 || bytes >> ctz(bytes) === 3);
  return SPARE + 4 * (2 * ctz(bytes) + popcnt(bytes) - 1);
}

function growTo(bytes: u64): void {
  const needed = <i32>(bytes / PAGE_BYTES) + 1 - memory.size();
  if (memory.grow(max(needed, memory.size() >> LEAST_GROWTH_SHIFT)) < 0 && memory.grow(needed) < 0)
    outOfMemory();
}

function hasSpare(bytes: usize): bool {
  return load<usize>(spareListFor(bytes)) !== 0;
}

/** The address of that many bytes, which may hold anything. */
export function takeUncleared(bytes: usize): usize {
  const list = spareListFor(bytes);
  const spare = load<usize>(list);
  if (spare === 0) return takeNew(bytes);
  store<usize>(list, load<usize>(spare));
  return spare;
}

/** The address of that many zeros. */
export function take(bytes: usize): usize {
  return hasSpare(bytes) ? takeWritten(bytes) : takeNew(bytes);
}

function takeNew(bytes: usize): usize {
  const alignment: u64 = bytes >= <usize>CACHE_LINE ? CACHE_LINE : 8;
  const start = (end + alignment - 1) & ~(alignment - 1);
  end = start + <u64>bytes;
  if (end + CACHE_LINE >= <u64>memory.size() * PAGE_BYTES) growTo(end + CACHE_LINE);
  return <usize>start;
}

/** As `take`, for a hash table. A new page that is read before it is written costs two faults, and not one. */
export function takeWritten(bytes: usize): usize {
  const start = takeUncleared(bytes);
  memory.fill(start, 0, bytes);
  return start;
}

export function giveBack(address: usize, bytes: usize): void {
  assert(address >= __heap_base && <u64>address + <u64>bytes <= end);
  const list = spareListFor(bytes);
  store<usize>(address, load<usize>(list));
  store<usize>(list, address);
}

/** The next capacity of a table. Room that is not written costs nothing, and each outgrown copy does. */
export function nextCapacity(capacity: u32): u32 {
  return capacity * (capacity < 1 << 13 ? 8 : capacity < 1 << 19 ? 64 : 2);
}

/** A table with its next capacity, and the same records. */
export function enlarged(address: usize, capacity: u32, recordBytes: usize): usize {
  const bytes = <usize>capacity * recordBytes;
  const larger = take(<usize>nextCapacity(capacity) * recordBytes);
  memory.copy(larger, address, bytes);
  giveBack(address, bytes);
  return larger;
}
