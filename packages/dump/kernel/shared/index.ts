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

export const BATCH_SIZE: u32 = 256;

/** One allocation event. An address or size that it lacks holds an old value. */
@unmanaged
export class HeapEvent {
  header: u32;
  line: u32;
  /** A function's address, or a trace's number. */
  site: u64;
  oldAddress: u64;
  newAddress: u64;
  oldSize: f64;
  newSize: f64;
  /** Its position in the window. */
  start: u32;
  unused: u32;

  @inline static at(batch: usize, index: u32): HeapEvent {
    return changetype<HeapEvent>(batch + index * offsetof<HeapEvent>());
  }
}
