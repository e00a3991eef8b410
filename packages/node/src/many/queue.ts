import type { ProfileKind } from '@ljprof/profile';

const NEXT = 0;
const FLAGS = 1;

const KIND_FLAGS: Readonly<Record<ProfileKind, number>> = { cpu: 1, memory: 2 };
/** Seeing both kinds dooms a merge, just as a failure does. */
const STOPPED = KIND_FLAGS.cpu | KIND_FLAGS.memory;

/**
 * Hands out the numbers below `length`, in order, to whichever thread asks. It lives in shared
 * memory, so that no thread waits for another that is busy decoding.
 */
export class Queue {
  private readonly cells: Int32Array;

  constructor(
    private readonly length: number,
    readonly memory = new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT),
  ) {
    this.cells = new Int32Array(memory);
  }

  /** How many numbers have been handed out. */
  get taken(): number {
    return Math.min(Atomics.load(this.cells, NEXT), this.length);
  }

  take(): number | undefined {
    if (Atomics.load(this.cells, FLAGS) === STOPPED) return undefined;
    const next = Atomics.add(this.cells, NEXT, 1);
    return next < this.length ? next : undefined;
  }

  noteKind(kind: ProfileKind): void {
    Atomics.or(this.cells, FLAGS, KIND_FLAGS[kind]);
  }

  stop(): void {
    Atomics.or(this.cells, FLAGS, STOPPED);
  }
}
