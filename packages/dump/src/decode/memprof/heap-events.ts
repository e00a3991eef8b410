import type { ByteWindow } from '../window/byte-window';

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

/** `HeapEvent` of kernel/heap-event.ts, in integers. An address that an event lacks holds an old value. */
export const enum Field {
  Header,
  Line,
  /** A function's address, or a trace's number. */
  SiteLow,
  SiteHigh,
  OldLow,
  OldHigh,
  NewLow,
  NewHigh,
  OldSize,
  NewSize = OldSize + 2,
  Start = NewSize + 2,
  Count = Start + 2,
}

/** A batch of allocation events. Each method takes `at`, where an event starts in `fields`. */
export class HeapEvents {
  count = 0;

  constructor(private readonly window: ByteWindow) {}

  /** `Field.Count` integers for each event. */
  get fields(): Int32Array {
    return this.window.kernel.batch;
  }

  oldSize(at: number): number {
    return this.window.kernel.batchDoubles[(at + Field.OldSize) >> 1];
  }

  newSize(at: number): number {
    return this.window.kernel.batchDoubles[(at + Field.NewSize) >> 1];
  }

  /** Where the event starts in the input. */
  offset(at: number): number {
    return this.window.origin + this.fields[at + Field.Start];
  }
}
