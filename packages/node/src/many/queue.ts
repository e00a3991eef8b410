import { hashOfText } from '@ljprof/base';
import type { ProfileKind } from '@ljprof/profile';

const NEXT = 0;
const IS_STOPPED = 1;
const KIND = 2;

/**
 * Hands out the numbers below `length`, in order, to whichever thread asks. It lives in shared
 * memory, so that no thread waits for another that is busy decoding.
 */
export class Queue {
  private readonly cells: Int32Array;

  constructor(
    private readonly length: number,
    readonly memory = new SharedArrayBuffer(3 * Int32Array.BYTES_PER_ELEMENT),
  ) {
    this.cells = new Int32Array(memory);
  }

  /** How many numbers have been handed out. */
  get taken(): number {
    return Math.min(Atomics.load(this.cells, NEXT), this.length);
  }

  take(): number | undefined {
    if (Atomics.load(this.cells, IS_STOPPED)) return undefined;
    const next = Atomics.add(this.cells, NEXT, 1);
    return next < this.length ? next : undefined;
  }

  /** A second kind dooms a merge, just as a failure does. */
  noteKind(kind: ProfileKind): void {
    const hash = hashOfText(kind) | 1;
    const first = Atomics.compareExchange(this.cells, KIND, 0, hash);
    if (first !== 0 && first !== hash) this.stop();
  }

  stop(): void {
    Atomics.store(this.cells, IS_STOPPED, 1);
  }
}
