import type { ByteWindow } from '../window/byte-window';
import { Outcome } from '../window/kernel';
import {
  HeapEventField,
  HeapEventSize,
  PatternField,
  PatternSize,
  type Source,
} from '../window/kernel.generated';

export { Source } from '../window/kernel.generated';

/** The low two bits of a memprof header. A reallocation has the bits of both the others. */
export const enum HeapEventType {
  Symbol = 0,
  Alloc = 1,
  Free = 2,
  Realloc = 3,
}

/**
 * A batch of allocation events. Each has a record, which the methods take the index of. A
 * reallocation has two: that of its old block, and then that of its new one.
 */
export class HeapEvents {
  /** How many records the batch has. */
  count = 0;

  constructor(private readonly window: ByteWindow) {}

  get records(): Int32Array {
    return this.window.kernel.batch.subarray(0, this.count * HeapEventSize.Ints);
  }

  /** Patterns keep their numbers until this changes. */
  get patternRound(): number {
    return this.window.kernel.outcome[Outcome.PatternRound];
  }

  get nextPattern(): number {
    return this.window.kernel.outcome[Outcome.NextPattern];
  }

  patternsFrom(number: number): Int32Array {
    const { patterns } = this.window.kernel;
    return patterns.subarray(number * PatternSize.Ints, this.nextPattern * PatternSize.Ints);
  }

  type(index: number): HeapEventType {
    return this.ofPattern(index, PatternField.Header) & 3;
  }

  source(index: number): Source {
    return this.ofPattern(index, PatternField.Header) >> 2;
  }

  /** Takes an event's first record, and gives its last. */
  lastOf(index: number): number {
    return this.type(index) === HeapEventType.Realloc ? index + 1 : index;
  }

  /** Takes the record after an event's last, and gives its first. */
  before(index: number): number {
    return index - (this.type(index - 1) === HeapEventType.Realloc ? 2 : 1);
  }

  siteLow(index: number): number {
    return this.ofPattern(index, PatternField.SiteLow);
  }

  siteHigh(index: number): number {
    return this.ofPattern(index, PatternField.SiteHigh);
  }

  line(index: number): number {
    return this.ofPattern(index, PatternField.Line);
  }

  size(index: number): number {
    const pattern = this.ofRecord(index, HeapEventField.Pattern);
    return this.window.kernel.patternDoubles[pattern * PatternSize.Doubles + PatternField.Size];
  }

  addressLow(index: number): number {
    return this.ofRecord(index, HeapEventField.AddressLow);
  }

  addressHigh(index: number): number {
    return this.ofRecord(index, HeapEventField.AddressHigh);
  }

  /** Where the event starts in the window. */
  start(index: number): number {
    return this.ofRecord(index, HeapEventField.Start);
  }

  /** Where it starts in the input. */
  offset(index: number): number {
    return this.window.origin + this.start(index);
  }

  private ofRecord(index: number, field: HeapEventField): number {
    return this.window.kernel.batch[index * HeapEventSize.Ints + field];
  }

  private ofPattern(index: number, field: PatternField): number {
    const pattern = this.ofRecord(index, HeapEventField.Pattern);
    return this.window.kernel.patterns[pattern * PatternSize.Ints + field];
  }
}
