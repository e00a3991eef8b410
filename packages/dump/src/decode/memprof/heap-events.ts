import type { ByteWindow } from '../window/byte-window';
import { HeapEventField as Field } from '../window/kernel.generated';

export { HeapEventField as Field, HeapEventSize, Source } from '../window/kernel.generated';

/** The low two bits of a memprof header. A reallocation has the bits of both the others. */
export const enum HeapEventType {
  Symbol = 0,
  Alloc = 1,
  Free = 2,
  Realloc = 3,
}

/** A batch of allocation events. Each method takes `at`, where an event starts in `fields`. */
export class HeapEvents {
  count = 0;

  constructor(private readonly window: ByteWindow) {}

  /** `HeapEventSize.Ints` integers for each event. */
  get fields(): Int32Array {
    return this.window.kernel.batch;
  }

  oldSize(at: number): number {
    return this.window.kernel.batchDoubles[(at >> 1) + Field.OldSize];
  }

  newSize(at: number): number {
    return this.window.kernel.batchDoubles[(at >> 1) + Field.NewSize];
  }

  /** Where the event starts in the input. */
  offset(at: number): number {
    return this.window.origin + this.fields[at + Field.Start];
  }
}
