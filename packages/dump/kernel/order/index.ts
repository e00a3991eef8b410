// Sorts 64-bit addresses. src/symtab/address-order.ts is its TypeScript side.

const DIGIT_BITS: u32 = 11;
const DIGITS: u32 = 1 << DIGIT_BITS;
const STARTS = memory.data(<i32>(4 * DIGITS), 4);

/** The memory has a column of each, with a 32-bit integer for each slot. */
export const enum SlotColumn {
  Low,
  High,
  Sorted,
  /** For each slot, the last one with its address. Until the sort ends, it holds every other pass. */
  InForce,
  Count,
}

export function columnAt(column: SlotColumn, slots: u32): usize {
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

/** Fills `Sorted` and `InForce`, and returns the length of `Sorted`. Of several slots with one address, it has only the last. */
export function sortSlots(slots: u32): u32 {
  const low = columnAt(SlotColumn.Low, slots);
  const high = columnAt(SlotColumn.High, slots);
  const sorted = columnAt(SlotColumn.Sorted, slots);
  const spare = columnAt(SlotColumn.InForce, slots);
  for (let slot: u32 = 0; slot < slots; slot++) store<u32>(sorted + 4 * slot, slot);
  sortByDigit(low, 0, sorted, spare, slots);
  sortByDigit(low, DIGIT_BITS, spare, sorted, slots);
  sortByDigit(low, 2 * DIGIT_BITS, sorted, spare, slots);
  sortByDigit(high, 0, spare, sorted, slots);
  sortByDigit(high, DIGIT_BITS, sorted, spare, slots);
  sortByDigit(high, 2 * DIGIT_BITS, spare, sorted, slots);

  let length: u32 = 0;
  let previous: u64 = 0;
  for (let at: u32 = 0; at < slots; at++) {
    const slot = load<u32>(sorted + 4 * at);
    const address = ((<u64>load<u32>(high + 4 * slot)) << 32) | (<u64>load<u32>(low + 4 * slot));
    if (at === 0 || address !== previous) length++;
    store<u32>(sorted + 4 * (length - 1), slot);
    store<u32>(spare + 4 * slot, length - 1);
    previous = address;
  }
  for (let place = spare; place < spare + 4 * slots; place += 4)
    store<u32>(place, load<u32>(sorted + 4 * load<u32>(place)));
  return length;
}
