// Works out from its frees what the garbage collector did. A sweep frees only blocks that were born
// before it began, so when the collector frees later ones, another sweep has begun.
import { Turnover } from './turnover';

/** This many frees, close together, are the collector's work and not the VM's own tidying. */
const SWEEP_EVIDENCE: i64 = 8;
/** Steps of one sweep are about 1 KiB of allocation apart, which is far fewer blocks than this. */
const LONGEST_PAUSE: i64 = 256;
/** A sweep takes under a tenth of a cycle, so one that has been quiet for that long is over. */
const SWEEPS_IN_CYCLE: i64 = 10;
/** An incremental step frees about 200 blocks, and a trace may run a dozen steps at once. */
const MOST_FREES_IN_STEP: i64 = 20000;
/** Finalizers may allocate. */
const MOST_ALLOCATIONS_IN_COLLECTION: i64 = 2;
/** What a program may allocate between its last `collectgarbage()` and `memprof.stop()`. */
const MOST_ALLOCATIONS_AFTER_COLLECTION: i64 = 64;
const MOST_BYTES_AFTER_COLLECTION: f64 = 4096;

/** The birth of a block that is older than the recording. Times are in bytes allocated. */
export const BEFORE_RECORDING: f64 = -1;

let allocations: i64 = 0;

// The last three sweeps. A sweep's reach is the latest birth among the blocks that it freed: it has
// looked at all that are older.
let start: f64 = 0;
let previousStart: f64 = 0;
let firstStart: f64 = 0;
let reach = BEFORE_RECORDING;
let previousReach = BEFORE_RECORDING;
let earlierReach = BEFORE_RECORDING;
let allocationsAtStart: i64 = 0;
let allocationsAtPreviousStart: i64 = 0;
let allocationsAtLastFree: i64 = 0;

// Frees of blocks that are too young for the current sweep.
let evidence: i64 = 0;
let evidenceReach: f64 = 0;
let allocationsAtEvidence: i64 = 0;
/** Where evidence last began after a long pause. */
let allocationsAtFirstEvidence: i64 = -1;

/** The VM's own frees since the last allocation. */
let run: i64 = 0;
// The last burst: long runs of frees with next to no allocation between them.
let burstFrees: i64 = 0;
let allocationsAtBurst: i64 = -2 * LONGEST_PAUSE;
let pauseBeforeBurst: i64 = 0;
/** What the program has allocated since. */
let bytesAfterBurst: f64 = 0;

export class Collector {
  /** Those that have begun, and have freed blocks of the recording. */
  static sweeps: u32 = 0;

  /** Whether two sweeps before this one left a block alone. */
  @inline static wasSurvivor(birth: f64): bool {
    return birth <= earlierReach;
  }

  /** Whether the VM is freeing block after block, as only the collector does. */
  @inline static get isInRun(): bool {
    return run >= SWEEP_EVIDENCE;
  }

  /** Whether the last sweep looked at a block that the program itself frees or resizes. */
  @inline static hasSpared(birth: f64): bool {
    return birth <= reach;
  }

  @inline static programAllocated(bytes: f64): void {
    allocations++;
    bytesAfterBurst += bytes;
    run = 0;
  }

  /** Right after a free it is the collector, shrinking the string table, and no pause in its work. */
  @inline static vmAllocated(): void {
    if (run === 0) allocations++;
    run = 0;
  }

  /** Any free by the VM itself. */
  @inline static freed(): void {
    if (++run < SWEEP_EVIDENCE) return;
    if (allocations - allocationsAtBurst > MOST_ALLOCATIONS_IN_COLLECTION) {
      pauseBeforeBurst = allocations - allocationsAtBurst;
      allocationsAtBurst = allocations;
      burstFrees = 0;
    }
    burstFrees++;
    bytesAfterBurst = 0;
  }

  /** A free by the collector, of a block from the recording. Returns whether an earlier sweep spared it. */
  @inline static swept(birth: f64, now: f64): bool {
    if (birth >= start) {
      Collector.weighEvidence(birth, now);
      return false;
    }
    if (birth > reach) reach = birth;
    allocationsAtLastFree = allocations;
    return birth <= previousReach;
  }

  static weighEvidence(birth: f64, now: f64): void {
    if (allocations - allocationsAtEvidence > LONGEST_PAUSE) {
      evidence = 0;
      allocationsAtFirstEvidence = allocations;
    }
    allocationsAtEvidence = allocations;
    evidenceReach = evidence === 0 ? birth : max(birth, evidenceReach);
    if (++evidence < SWEEP_EVIDENCE) return;

    earlierReach = previousReach;
    previousReach = reach;
    reach = evidenceReach;
    previousStart = start;
    start = now;
    Turnover.sweepBegan(now);
    if (++Collector.sweeps === 1) firstStart = now;
    allocationsAtPreviousStart = allocationsAtStart;
    allocationsAtStart = allocationsAtLastFree = allocations;
    evidence = 0;
  }
}

function isSweepOver(): bool {
  const cycle = allocationsAtStart - allocationsAtPreviousStart;
  return SWEEPS_IN_CYCLE * (allocations - allocationsAtLastFree) > cycle;
}

/** The latest birth of the blocks that two whole sweeps have looked at. */
export function reachOfTwoSweeps(): f64 {
  return isSweepOver() ? previousReach : earlierReach;
}

export function reachOfOneSweep(): f64 {
  return isSweepOver() ? reach : previousReach;
}

/** Old blocks are the last that a sweep comes to. */
export function lastWholeSweepStart(): f64 {
  return isSweepOver() ? start : previousStart;
}

export function sweepCount(): u32 {
  return Collector.sweeps;
}

export function firstSweepStart(): f64 {
  return firstStart;
}

export function lastSweepStart(): f64 {
  return start;
}

/** An incremental sweep is many small bursts. A full collection is one, which holds a whole sweep. */
export function endsWithCollection(): bool {
  // With next to no garbage there is no burst, and the only sign is that the dump ends in its frees.
  if (evidence > 0 && allocationsAtFirstEvidence === allocations) return true;
  if (allocations - allocationsAtBurst > MOST_ALLOCATIONS_AFTER_COLLECTION) return false;
  // Large blocks drive the collector so fast that an ordinary sweep is one burst too.
  if (bytesAfterBurst > MOST_BYTES_AFTER_COLLECTION) return false;
  return (
    allocationsAtStart >= allocationsAtBurst ||
    pauseBeforeBurst > LONGEST_PAUSE ||
    burstFrees > MOST_FREES_IN_STEP
  );
}
