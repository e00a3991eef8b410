// What the decoding kernel hands to the heap kernel.

/** The low two bits of a memprof header. A reallocation has both. */
export const ALLOCATES: u32 = 1;
export const FREES: u32 = 2;

/** The rest of the header. */
export const enum Source {
  Internal = 1,
  Lua = 2,
  C = 3,
  Trace = 4,
}

export const BATCH_SIZE: u32 = 512;
/** When there is no room for another batch's patterns, all are forgotten. */
export const MOST_PATTERNS: u32 = 16384;

/**
 * An event, less its address. A program repeats a few thousand of them, so each is decoded, and
 * its site resolved, only once.
 */
@unmanaged
export class Pattern {
  /** A function's address, or a trace's number. */
  site: u64;
  size: f64;
  line: u32;
  header: u32;
  /** `ALLOCATES` or `FREES`. */
  action: u32;
  /** Whether no block comes or goes: its address is 0, or it is part of a reallocation that failed. */
  isVoid: u32;

  @inline static at(patterns: usize, number: u32): Pattern {
    assert(number < MOST_PATTERNS);
    return changetype<Pattern>(patterns + number * offsetof<Pattern>());
  }
}

/** An allocation or a free. A reallocation is two of them: the free comes first. */
@unmanaged
export class HeapEvent {
  address: u64;
  /** Numbered from 1. */
  pattern: u32;
  /** Its position in the window. The heap kernel puts the address's home here. */
  start: u32;

  @inline static at(batch: usize, index: u32): HeapEvent {
    assert(index <= BATCH_SIZE);
    return changetype<HeapEvent>(batch + index * offsetof<HeapEvent>());
  }

  @inline get previous(): HeapEvent {
    return changetype<HeapEvent>(changetype<usize>(this) - offsetof<HeapEvent>());
  }

  @inline get next(): HeapEvent {
    return changetype<HeapEvent>(changetype<usize>(this) + offsetof<HeapEvent>());
  }
}
