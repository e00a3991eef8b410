import type { HeapEvents } from '../../decode/memprof/heap-events';
import type { HeapKernel } from './kernel';
import { PatternSize } from './kernel.generated';

const FIRST_PATTERN = 1;

/** Copies batches from the decoder's memory into the heap kernel's, with the patterns that are new to it. */
export class Inbox {
  private memory = new Int32Array(0);
  private round = 0;
  private nextPattern = FIRST_PATTERN;
  private readonly batchAt: number;
  private readonly patternsAt: number;

  constructor(private readonly kernel: HeapKernel) {
    this.batchAt = kernel.BATCH.value / 4;
    this.patternsAt = kernel.PATTERNS.value / 4;
  }

  take(events: HeapEvents): void {
    const { kernel } = this;
    // A view is empty once the kernel's memory has grown.
    if (this.memory.length === 0) this.memory = new Int32Array(kernel.memory.buffer);
    this.memory.set(events.records, this.batchAt);
    if (events.patternRound !== this.round) {
      kernel.forgetPatterns();
      this.round = events.patternRound;
      this.nextPattern = FIRST_PATTERN;
    }
    if (events.nextPattern === this.nextPattern) return;
    const at = this.patternsAt + this.nextPattern * PatternSize.Ints;
    this.memory.set(events.patternsFrom(this.nextPattern), at);
    kernel.learnPatterns((this.nextPattern = events.nextPattern));
  }
}
