import type { LeakVerdict } from '../heap-summary';

/** This many frees, close together, are the collector's work and not the VM's own tidying. */
const SWEEP_EVIDENCE = 8;
/** Steps of one sweep are about 1 KiB of allocation apart, which is far fewer blocks than this. */
const LONGEST_PAUSE = 256;
/** A sweep takes under a tenth of a cycle, so one that has been quiet for that long is over. */
const QUIET_SHARE_OF_CYCLE = 0.1;
/** Sweeps that looked at less of the recording than this say little about it. */
const LEAST_SHARE_JUDGED = 0.1;
/** An incremental step frees about 200 blocks, and a trace may run a dozen steps at once. */
const MOST_FREES_IN_STEP = 20_000;
/** A collection itself allocates when it shrinks the string table. */
const MOST_ALLOCATIONS_IN_COLLECTION = 2;
/** What a program may allocate between its last `collectgarbage()` and `memprof.stop()`. */
const MOST_ALLOCATIONS_AFTER_COLLECTION = 64;

/** The birth of a block that is older than the recording. */
export const BEFORE_RECORDING = -1;

class Sweep {
  /** The latest birth among the blocks that it freed. It has looked at all that are older. */
  reach = BEFORE_RECORDING;
  allocationsAtLastFree = 0;

  constructor(
    /** In bytes allocated, as births are. */
    readonly start: number,
    readonly allocationsAtStart: number,
  ) {}
}

/**
 * Works out from its frees what the garbage collector did. A sweep frees only blocks that were born
 * before it began, so when the collector frees later ones, another sweep has begun.
 */
export class Collector {
  /** The last three sweeps. Before there are any, they stand at the start of the recording. */
  current = new Sweep(0, 0);
  previous = this.current;
  private beforePrevious = this.current;

  /** Frees of blocks that are too young for the current sweep. */
  private evidence = 0;
  private evidenceReach = 0;
  private allocationsAtEvidence = 0;

  private allocations = 0;
  /** The VM's own frees since the last allocation. */
  private run = 0;
  /** The last burst: long runs of frees with next to no allocation between them. */
  private burstFrees = 0;
  private allocationsAtBurst = -Infinity;
  private pauseBeforeBurst = 0;

  /** Whether the VM is freeing block after block, as only the collector does. */
  get isInRun(): boolean {
    return this.run >= SWEEP_EVIDENCE;
  }

  allocated(): void {
    this.allocations++;
    this.run = 0;
  }

  /** Any free by the VM itself. */
  freed(): void {
    if (++this.run < SWEEP_EVIDENCE) return;
    const pause = this.allocations - this.allocationsAtBurst;
    if (pause > MOST_ALLOCATIONS_IN_COLLECTION) {
      this.pauseBeforeBurst = pause;
      this.allocationsAtBurst = this.allocations;
      this.burstFrees = 0;
    }
    this.burstFrees++;
  }

  /** A free by the collector, of a block from the recording. */
  swept(birth: number, now: number): void {
    const { current } = this;
    if (birth < current.start) {
      if (birth > current.reach) current.reach = birth;
      current.allocationsAtLastFree = this.allocations;
      return;
    }
    if (this.allocations - this.allocationsAtEvidence > LONGEST_PAUSE) this.evidence = 0;
    this.allocationsAtEvidence = this.allocations;
    this.evidenceReach = this.evidence === 0 ? birth : Math.max(birth, this.evidenceReach);
    if (++this.evidence === SWEEP_EVIDENCE) this.beginSweep(now);
  }

  verdict(now: number, isComplete: boolean): LeakVerdict {
    if (isComplete && this.endsWithCollection())
      return { conclusive: true, method: 'collection', minimumAge: 0 };

    // Garbage with a finalizer, as every Tarantool tuple is, is freed only by its second sweep.
    const isOver = this.isCurrentSweepOver();
    const { reach } = isOver ? this.previous : this.beforePrevious;
    if (reach <= LEAST_SHARE_JUDGED * now)
      return { conclusive: false, method: 'none', minimumAge: 0 };
    return { conclusive: true, method: 'age', minimumAge: now - reach };
  }

  private beginSweep(now: number): void {
    this.beforePrevious = this.previous;
    this.previous = this.current;
    this.current = new Sweep(now, this.allocations);
    this.current.reach = this.evidenceReach;
    this.current.allocationsAtLastFree = this.allocations;
    this.evidence = 0;
  }

  private isCurrentSweepOver(): boolean {
    const cycle = this.current.allocationsAtStart - this.previous.allocationsAtStart;
    return this.allocations - this.current.allocationsAtLastFree > QUIET_SHARE_OF_CYCLE * cycle;
  }

  /** An incremental sweep is many small bursts. A full collection is one, which holds a whole sweep. */
  private endsWithCollection(): boolean {
    if (this.allocations - this.allocationsAtBurst > MOST_ALLOCATIONS_AFTER_COLLECTION)
      return false;
    return (
      this.current.allocationsAtStart >= this.allocationsAtBurst ||
      this.pauseBeforeBurst > LONGEST_PAUSE ||
      this.burstFrees > MOST_FREES_IN_STEP
    );
  }
}
