// Follows the heap through a batch of events. A block belongs to the site that last allocated or
// resized it.
import { ALLOCATES, FREES, HeapEvent, Source } from '../shared';
import { BEFORE_RECORDING, Collector } from './collector';
import { fetchAhead } from './fetch-ahead';
import { Growths, LEAST_FOLLOWED_SIZE } from './growth';
import { recordPoint } from './host';
import { LiveHeap } from './live-heap';
import { Note } from './note';
import { Evidence, Sites } from './sites';
import { LEAST_RECORD_SIZE, SizeRecords } from './size-records';
import { Slices } from './slices';
import { Tallies, Tally } from './tallies';
import { BATCH, totals } from './totals';
import { Turnover } from './turnover';
import { ANALYSES } from './variant';

/** The collector's frees have this header, as do a few of the compiler's and the profiler's. */
const INTERNAL_FREE: u32 = ((<u32>Source.Internal) << 2) | FREES;
const INTERNAL_SITE: u32 = 0;
/** Up to this many blocks stay in the processor's caches, and there is nothing to fetch ahead. */
const CACHED_BLOCKS: u32 = 16384;

/** Blocks and bytes, for each power of two up to 2^64. */
export const SIZE_CLASSES = memory.data(65 * 16, 8);

let nextPointTime: f64 = 0;
/** The size of the block that the last event allocated, or 0 if it did not. */
let lastSize: f64 = 0;

class Step {
  /** Takes the block that `LiveHeap` has just let go of out of the live bytes. */
  @inline static forget(): Tally {
    const tally = Tallies.at(LiveHeap.tally);
    tally.addLive(-LiveHeap.size, -1);
    if (ANALYSES) Sites.at(tally.site).liveBytes -= LiveHeap.size;
    totals.liveBytes -= LiveHeap.size;
    return tally;
  }

  @inline static analyseRelease(event: HeapEvent, tally: Tally): void {
    const birth = LiveHeap.birth;
    const isInternalFree = event.header === INTERNAL_FREE;
    // A table's hash part grows by allocating a larger one and freeing itself, which is a resize too.
    if (!isInternalFree && !(event.header & ALLOCATES) && lastSize > LiveHeap.size) {
      const last = Growths.latest(0);
      if (last.site === tally.site) LiveHeap.entryAt(last.address).birth = <f32>birth;
    }
    // The VM frees its own buffers at any time, so those are the collector's only in a run of frees.
    const isSwept = isInternalFree && (tally.site !== INTERNAL_SITE || Collector.isInRun);
    if (LiveHeap.note !== 0 && isSwept) Step.noteDeadTable(Sites.evidenceOf(tally.site));
    if (!(isSwept ? Collector.swept(birth, totals.allocatedBytes) : Collector.hasSpared(birth))) {
      tally.shortLivedBytes += LiveHeap.size;
      tally.shortLivedBlocks++;
    } else if (isSwept) {
      Sites.evidenceOf(tally.site).sparedDeaths++;
      if (Collector.wasSurvivor(birth)) Sites.evidenceOf(tally.site).lateDeaths++;
    }
  }

  /** Returns the block's birth, which a resized block keeps: it is the same object. */
  @inline static release(event: HeapEvent): f64 {
    const isInternalFree = event.header === INTERNAL_FREE;
    if (event.oldAddress === 0) return totals.allocatedBytes;
    if (ANALYSES && isInternalFree) Collector.freed();
    const wasLive = LiveHeap.remove(event.oldAddress);
    if (wasLive) {
      const tally = Step.forget();
      if (ANALYSES) Step.analyseRelease(event, tally);
    } else {
      totals.earlierFrees++;
      totals.earlierFreedBytes += event.oldSize;
      if (ANALYSES && isInternalFree) Turnover.oldBlockFreed(event.oldSize);
    }
    const birth = wasLive ? LiveHeap.birth : BEFORE_RECORDING;
    if (ANALYSES && !isInternalFree) Step.followGrowth(event, wasLive ? LiveHeap.note : 0);
    return birth;
  }

  static noteDeadTable(site: Evidence): void {
    if (changetype<Note>(LiveHeap.note).doublings > 0)
      site.largestDeadTable = max(site.largestDeadTable, LiveHeap.size);
  }

  static followGrowth(event: HeapEvent, note: usize): void {
    const isReallocation = (event.header & ALLOCATES) !== 0;
    if ((isReallocation ? event.newSize : lastSize) < LEAST_FOLLOWED_SIZE) return;
    Growths.holdHistory(note);
    if (!isReallocation) Growths.replaced(event.oldSize, true, totals.allocatedBytes);
  }

  @inline static allocate(event: HeapEvent, birth: f64): void {
    const size = event.newSize;
    const siteIndex = Sites.indexOf(event);
    if (ANALYSES && totals.allocatedBytes >= Slices.end) Slices.moveTo(totals.allocatedBytes);
    const index = ANALYSES ? Slices.tallyOf(Sites.at(siteIndex), siteIndex) : siteIndex;
    const tally = Tallies.at(index);
    tally.addAllocation(size);
    totals.allocatedBytes += size;
    if (event.newAddress === 0) return;

    // Two blocks cannot share an address, so the first one's free went unrecorded.
    if (LiveHeap.put(event.newAddress, index, size, birth)) Step.forget();
    tally.addLive(size, 1);
    totals.liveBytes += size;
    if (totals.liveBytes > totals.peakLiveBytes) {
      totals.peakLiveBytes = totals.liveBytes;
      totals.peakTime = totals.allocatedBytes;
    }
    if (ANALYSES) Step.analyseBlock(event, siteIndex);
  }

  /** The power of two that a size is at most. A float's exponent, after a step down, is that of the one below. */
  @inline static exponentOf(size: f64): u32 {
    return select<u32>(<u32>((reinterpret<u64>(size) - 1) >> 52) - 1022, 0, size > 1);
  }

  @inline static analyseBlock(event: HeapEvent, siteIndex: u32): void {
    const size = event.newSize;
    Sites.at(siteIndex).liveBytes += size;
    lastSize = size;
    Growths.allocated(event.newAddress, siteIndex, <u32>size);
    if (size < LEAST_RECORD_SIZE) return;
    if (!(event.header & FREES)) {
      SizeRecords.add(siteIndex, size, Step.exponentOf(size), totals.allocatedBytes);
    } else if (size >= LEAST_FOLLOWED_SIZE && event.oldAddress !== 0) {
      Growths.replaced(event.oldSize, false, totals.allocatedBytes);
    }
  }

  @inline static analyseAllocation(event: HeapEvent): void {
    const sizeClass = SIZE_CLASSES + <usize>Step.exponentOf(event.newSize) * 16;
    store<f64>(sizeClass, load<f64>(sizeClass) + 1);
    store<f64>(sizeClass, load<f64>(sizeClass, 8) + event.newSize, 8);
    if (event.header >> 2 !== <u32>Source.Internal) Collector.programAllocated(event.newSize);
    else if (!(event.header & FREES)) Collector.vmAllocated();
    if (totals.allocatedBytes >= nextPointTime) nextPointTime = recordPoint();
  }
}

export function follow(count: u32): void {
  if (LiveHeap.count > CACHED_BLOCKS) fetchAhead(count);
  for (let index: u32 = 0; index < count; index++) {
    const event = HeapEvent.at(BATCH, index);
    totals.countEvent(event.header);
    let birth = totals.allocatedBytes;
    if (event.header & FREES) {
      totals.freedBytes += event.oldSize;
      // An allocation that failed returned 0, and left the old block as it was.
      if (!(event.header & ALLOCATES) || event.newAddress !== 0) birth = Step.release(event);
      if (ANALYSES) lastSize = 0;
    }
    if (event.header & ALLOCATES) {
      Step.allocate(event, birth);
      if (ANALYSES) Step.analyseAllocation(event);
    }
  }
  totals.liveBlocks = LiveHeap.count;
}

/** In place of `follow`, where no live block is wanted. */
export function countAllocations(count: u32): void {
  let allocatedBytes = totals.allocatedBytes;
  let freedBytes = totals.freedBytes;
  let allocating: u32 = 0;
  let freeing: u32 = 0;
  for (let index: u32 = 0; index < count; index++) {
    const event = HeapEvent.at(BATCH, index);
    if (event.header & FREES) {
      freeing++;
      freedBytes += event.oldSize;
    }
    if (!(event.header & ALLOCATES)) continue;
    allocating++;
    allocatedBytes += event.newSize;
    Tallies.at(Sites.indexOf(event)).addAllocation(event.newSize);
  }
  totals.allocatedBytes = allocatedBytes;
  totals.freedBytes = freedBytes;
  totals.allocations += count - freeing;
  totals.frees += count - allocating;
  totals.reallocations += allocating + freeing - count;
}
