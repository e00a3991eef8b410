// A full ring or cache frees its old blocks as fast as it makes new ones. The old ones are from before
// the recording and have no site, so they are matched by their size. All tables have one size, so the
// old blocks of a cache that has long since turned over must not excuse a leak elsewhere.
import { integerOf } from './entry';

const SIZES: u32 = 1024;
const TABLE_BYTES = SIZES * 4;
/** A boxed pointer often has a finalizer, and is then freed one sweep later. */
const LARGEST_POINTER: f64 = 24;
/** The copies are this far apart in time, so one of them is from the first half of the recording. */
const COPIES: u32 = 8;
const COPY_RATIO: f64 = 1.2;
/** Over less of the recording than this, frees show no rate. */
const LEAST_LATE_SHARE: f64 = 0.25;

/** For each size, the old blocks that were freed, and the new ones that died after a sweep had spared them. */
const FREED = memory.data(<i32>TABLE_BYTES, 4);
const DIED = memory.data(<i32>TABLE_BYTES, 4);
/** The new ones that survived: all, and those of sites whose survivors were never seen to die. */
const SURVIVED = memory.data(<i32>TABLE_BYTES, 4);
const UNDYING = memory.data(<i32>TABLE_BYTES, 4);
/** A ring of copies of `FREED`, and for each the time by which its blocks had died. */
const FREED_COPIES = memory.data(<i32>(COPIES * TABLE_BYTES), 4);
const COPY_TIMES = memory.data(<i32>(COPIES * 8), 8);
let copies: u32 = 0;

/** The copy that divides the early frees from the late ones, or 0. */
let earlyFreed: usize = 0;
/** These even out the times for which frees and survivors were counted. */
let wholeScale: f64 = 0;
let lateScale: f64 = 0;

/** Text varies in length, so sizes are rounded. The largest share places by their logarithm. */
function placeOf(size: f64): usize {
  if (size < <f64>(4 * SIZES)) return 4 * (integerOf(size) / 8);
  const logarithm = (<u32>(reinterpret<u64>(size) >> 49)) & (SIZES / 2 - 1);
  return 4 * (SIZES / 2 + logarithm);
}

function countIn(table: usize, size: f64): void {
  store<u32>(table + placeOf(size), load<u32>(table + placeOf(size)) + 1);
}

function timeOfCopy(copy: u32): f64 {
  return load<f64>(COPY_TIMES + 8 * (copy % COPIES));
}

/** How many survivors of a size the old blocks make up for. */
function replacedBlocks(place: usize): f64 {
  const freed = <f64>load<u32>(FREED + place);
  if (earlyFreed === 0) return wholeScale * freed;
  const early = <f64>load<u32>(earlyFreed + place);
  // Where new blocks die too, the early frees were theirs. Otherwise they may be a periodic clean-up.
  const unclaimed = freed - min(early, <f64>load<u32>(DIED + place));
  return min(wholeScale * freed, max(lateScale * (freed - early), wholeScale * unclaimed));
}

export class Turnover {
  static frees: u32 = 0;

  /** The first sweep frees what was garbage already when the recording began. */
  @inline static oldBlockFreed(size: f64, sweeps: u32): void {
    if (sweeps < (size <= LARGEST_POINTER ? 3 : 2)) return;
    countIn(FREED, size);
    Turnover.frees++;
  }

  @inline static sparedBlockDied(size: f64): void {
    countIn(DIED, size);
  }

  /** The sweeps so far have freed all that was dead at `previousStart`. */
  static sweepBegan(previousStart: f64): void {
    if (copies > 0 && previousStart < COPY_RATIO * timeOfCopy(copies - 1)) return;
    memory.copy(FREED_COPIES + TABLE_BYTES * (copies % COPIES), FREED, TABLE_BYTES);
    store<f64>(COPY_TIMES + 8 * (copies++ % COPIES), previousStart);
  }

  @inline static survived(size: f64, isUndying: bool): void {
    countIn(SURVIVED, size);
    if (isUndying) countIn(UNDYING, size);
  }

  /** The old blocks that were freed had died between `from` and `to`, and the survivors were born by `horizon`. */
  static findRates(from: f64, to: f64, horizon: f64): void {
    wholeScale = horizon / (to - from);
    earlyFreed = 0;
    for (let copy = copies - min(copies, COPIES); copy < copies; copy++) {
      const time = timeOfCopy(copy);
      if (time <= from || time > to / 2 || to - time < LEAST_LATE_SHARE * horizon) continue;
      earlyFreed = FREED_COPIES + TABLE_BYTES * (copy % COPIES);
      lateScale = horizon / (to - time);
    }
  }

  /** How much of a survivor is made up for by old blocks of its size. */
  static replacedBytes(size: f64, isUndying: bool): f64 {
    const place = placeOf(size);
    const survivors = <f64>load<u32>((isUndying ? UNDYING : SURVIVED) + place);
    return size * min(1, replacedBlocks(place) / max(survivors, 1));
  }
}
