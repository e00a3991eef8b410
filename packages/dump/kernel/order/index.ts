// Puts 64-bit addresses in order. src/symtab/address-order.ts is its TypeScript side.

const DIGIT_BITS: u32 = 11;
const DIGITS: u32 = 1 << DIGIT_BITS;
const STARTS = memory.data(<i32>(4 * DIGITS), 4);
const NONE: i32 = -1;

/** The memory has a column of each, with a 32-bit integer for each slot. */
export const enum Column {
  Low,
  High,
  Next,
  Standing,
  Sorted,
  Count,
}

export function columnAt(column: Column, slots: u32): usize {
  return __heap_base + <usize>column * 4 * slots;
}

function digitOf(keys: usize, slot: u32, shift: u32): usize {
  return STARTS + 4 * ((load<u32>(keys + 4 * slot) >> shift) & (DIGITS - 1));
}

/** One pass of a radix sort, which keeps the order of equal digits. */
function sortByDigit(keys: usize, shift: u32, from: usize, to: usize, slots: u32): void {
  memory.fill(STARTS, 0, 4 * DIGITS);
  for (let slot: u32 = 0; slot < slots; slot++) {
    const digit = digitOf(keys, slot, shift);
    store<u32>(digit, load<u32>(digit) + 1);
  }
  for (let digit = STARTS, start: u32 = 0; digit < STARTS + 4 * DIGITS; digit += 4) {
    const count = load<u32>(digit);
    store<u32>(digit, start);
    start += count;
  }
  for (let at: u32 = 0; at < slots; at++) {
    const slot = load<u32>(from + 4 * at);
    const digit = digitOf(keys, slot, shift);
    store<u32>(to + 4 * load<u32>(digit), slot);
    store<u32>(digit, load<u32>(digit) + 1);
  }
}

/** Fills the other columns from `Low` and `High`. Of the slots with one address, the last stands. */
export function putInOrder(slots: u32): void {
  const low = columnAt(Column.Low, slots);
  const high = columnAt(Column.High, slots);
  const next = columnAt(Column.Next, slots);
  const standing = columnAt(Column.Standing, slots);
  const sorted = columnAt(Column.Sorted, slots);
  for (let slot: u32 = 0; slot < slots; slot++) store<u32>(sorted + 4 * slot, slot);
  // `next` is spare room until the links are made.
  sortByDigit(low, 0, sorted, next, slots);
  sortByDigit(low, DIGIT_BITS, next, sorted, slots);
  sortByDigit(low, 2 * DIGIT_BITS, sorted, next, slots);
  sortByDigit(high, 0, next, sorted, slots);
  sortByDigit(high, DIGIT_BITS, sorted, next, slots);
  sortByDigit(high, 2 * DIGIT_BITS, next, sorted, slots);

  let above = NONE;
  for (let at = <i32>slots - 1; at >= 0; at--) {
    const slot = load<i32>(sorted + 4 * at);
    const isReplaced =
      above !== NONE &&
      load<u32>(low + 4 * above) === load<u32>(low + 4 * slot) &&
      load<u32>(high + 4 * above) === load<u32>(high + 4 * slot);
    store<i32>(next + 4 * slot, above);
    if (!isReplaced) above = slot;
    store<i32>(standing + 4 * slot, above);
  }
}
