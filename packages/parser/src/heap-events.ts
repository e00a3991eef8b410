/** The low two bits of a memprof header. A reallocation has the bits of both the others. */
export const enum HeapEventType {
  Symbol = 0,
  Alloc = 1,
  Free = 2,
  Realloc = 3,
}

/** The rest of the header: what was running. */
export const enum Source {
  Internal = 1,
  Lua = 2,
  C = 3,
  Trace = 4,
}

/** The integers of one event. A field that its type or source lacks holds an old value. */
export const enum Field {
  Header,
  /** A function's address, or a trace's number. */
  SiteLow,
  SiteHigh,
  Line,
  OldLow,
  OldHigh,
  NewLow,
  NewHigh,
  Count,
}

export const BATCH_SIZE = 512;

/** A batch of allocation events, small enough to stay in the processor's first cache. */
export class HeapEvents {
  count = 0;
  /** `Field.Count` integers for each event. */
  readonly fields = new Int32Array(BATCH_SIZE * Field.Count);
  readonly oldSize = new Float64Array(BATCH_SIZE);
  readonly newSize = new Float64Array(BATCH_SIZE);
  /** An event's offset in the input is `origin + start[event]`. */
  readonly start = new Int32Array(BATCH_SIZE);
  origin = 0;
}
