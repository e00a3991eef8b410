// Follows the heap through a batch of events. A block belongs to the site that last allocated or
// resized it.

import { ALLOCATES, BATCH_SIZE, FREES, HeapEvent, Source } from '../decode/heap-event';
import { BEFORE_RECORDING, Collector } from './collector';
import { recordPoint } from './host';
import { LiveHeap } from './live-heap';
import { Entry, OFFSET_MASK, Region } from './region';
import { Regions } from './regions';
import { Site, Sites } from './sites';
import { ANALYSES } from './variant';

/** The collector's frees have this header, as do a few of the compiler's and the profiler's. */
const INTERNAL_FREE: u32 = ((<u32>Source.Internal) << 2) | FREES;
const INTERNAL_SITE: u32 = 0;
/** Up to this many blocks stay in the processor's caches, and there is nothing to fetch ahead. */
const CACHED_BLOCKS: u32 = 16384;

/** A search reads about this many bytes on from its first entry, perhaps into the next cache line. */
const ENTRY_REACH = 24;

/** src/heap/kernel.ts reads this layout. */
@unmanaged
class Totals {
  /** Takes what `fetchAhead` reads, so that the reads are not optimized away. */
  unused: f64;
  // In the order of their headers' low bits.
  allocations: f64;
  frees: f64;
  reallocations: f64;
  /** Also the clock: a dump has no other. */
  allocatedBytes: f64;
  freedBytes: f64;
  liveBytes: f64;
  liveBlocks: f64;
  peakLiveBytes: f64;
  peakTime: f64;
  earlierFrees: f64;
  earlierFreedBytes: f64;
}

export const BATCH = memory.data(<i32>(BATCH_SIZE * offsetof<HeapEvent>()), 8);
export const TOTALS = memory.data(<i32>offsetof<Totals>(), 8);
/** Blocks and bytes, for each power of two up to 2^64. */
export const SIZE_CLASSES = memory.data(65 * 16, 8);

/** For each event, its likely region and its offset there, and then its likely entry. */
const AHEAD = memory.data(<i32>(BATCH_SIZE * 8), 8);

const totals = changetype<Totals>(TOTALS);
let nextPointTime: f64 = 0;

// The block that the last event allocated, if it did.
let lastAddress: u64 = 0;
let lastSite: u32 = 0;
let lastSize: f64 = 0;

class Step {
  @inline static addLive(site: Site, bytes: f64, blocks: f64): void {
    // A new peak copies nothing: a site's bytes at the peak are saved when they next change. Each
    // peak is higher than the last, so its height identifies it.
    if (ANALYSES && site.peakSeen !== totals.peakLiveBytes) {
      site.peakSeen = totals.peakLiveBytes;
      site.peakBytes = site.liveBytes;
    }
    site.liveBytes += bytes;
    site.liveBlocks += blocks;
    totals.liveBytes += bytes;
  }

  /** Returns the block's birth, which a resized block keeps: it is the same object. */
  @inline static release(event: HeapEvent): f64 {
    const isInternalFree = event.header === INTERNAL_FREE;
    if (event.oldAddress === 0) return totals.allocatedBytes;
    if (ANALYSES && isInternalFree) Collector.freed();
    if (!LiveHeap.remove(event.oldAddress)) {
      totals.earlierFrees++;
      totals.earlierFreedBytes += event.oldSize;
      return BEFORE_RECORDING;
    }

    const site = Sites.at(LiveHeap.site);
    Step.addLive(site, -LiveHeap.size, -1);
    if (!ANALYSES) return 0;
    const age = totals.allocatedBytes - LiveHeap.birth;
    // A table's hash part grows by allocating a larger one and freeing itself, which is a resize too.
    const isRehash =
      lastAddress !== 0 &&
      !isInternalFree &&
      lastSite === LiveHeap.site &&
      lastSize > LiveHeap.size;
    if (!(event.header & ALLOCATES)) {
      if (isRehash) LiveHeap.setBirth(lastAddress, LiveHeap.birth);
      else if (age > site.longestLifetime) site.longestLifetime = age;
    }
    // The VM frees its own buffers at any time, so those are the collector's only in a run of frees.
    const isSwept = isInternalFree && (LiveHeap.site !== INTERNAL_SITE || Collector.isInRun);
    if (
      !(isSwept
        ? Collector.swept(LiveHeap.birth, totals.allocatedBytes)
        : Collector.hasSpared(LiveHeap.birth))
    ) {
      site.shortLivedBytes += LiveHeap.size;
      site.shortLivedBlocks++;
    }
    return LiveHeap.birth;
  }

  @inline static allocate(event: HeapEvent, birth: f64): void {
    const index = Sites.indexOf(event);
    const site = Sites.at(index);
    const size = event.newSize;
    site.allocatedBytes += size;
    site.allocatedBlocks++;
    site.squaredSizes += size * size;
    totals.allocatedBytes += size;
    if (event.newAddress === 0) return;
    if (ANALYSES && size > site.largestSize) {
      site.largestSize = size;
      site.largestSizeTime = totals.allocatedBytes;
    }

    // Two blocks cannot share an address, so the first one's free went unrecorded.
    if (LiveHeap.put(event.newAddress, index, size, birth)) {
      Step.addLive(Sites.at(LiveHeap.site), -LiveHeap.size, -1);
    }
    Step.addLive(site, size, 1);
    if (ANALYSES) {
      lastAddress = event.newAddress;
      lastSite = index;
      lastSize = size;
    }
    if (totals.liveBytes > totals.peakLiveBytes) {
      totals.peakLiveBytes = totals.liveBytes;
      totals.peakTime = totals.allocatedBytes;
    }
  }

  @inline static analyseAllocation(event: HeapEvent): void {
    // A float's exponent, after a step down, is that of the largest power of two below it.
    const exponent = <i32>((reinterpret<u64>(event.newSize) - 1) >> 52) - 1022;
    const sizeClass = SIZE_CLASSES + <usize>select<i32>(exponent, 0, event.newSize > 1) * 16;
    store<f64>(sizeClass, load<f64>(sizeClass) + 1);
    store<f64>(sizeClass, load<f64>(sizeClass, 8) + event.newSize, 8);
    if (event.header >> 2 !== <u32>Source.Internal) Collector.programAllocated(event.newSize);
    else if (!(event.header & FREES)) Collector.vmAllocated();
    if (totals.allocatedBytes >= nextPointTime)
      nextPointTime = recordPoint(totals.allocatedBytes, totals.liveBytes);
  }

  @inline static all(count: u32): void {
    for (let index: u32 = 0; index < count; index++) {
      const event = HeapEvent.at(BATCH, index);
      const counter = TOTALS + 8 * (event.header & 3);
      store<f64>(counter, load<f64>(counter) + 1);

      let birth = totals.allocatedBytes;
      if (event.header & FREES) {
        totals.freedBytes += event.oldSize;
        // An allocation that failed returned 0, and left the old block as it was.
        if (!(event.header & ALLOCATES) || event.newAddress !== 0) birth = Step.release(event);
        if (ANALYSES) lastAddress = 0;
      }
      if (event.header & ALLOCATES) {
        Step.allocate(event, birth);
        if (ANALYSES) Step.analyseAllocation(event);
      }
    }
  }
}

/**
 * Reads a batch's regions, and then its entries. The reads of one loop do not wait for each other,
 * so the processor overlaps their cache misses, as it cannot when it follows one event at a time.
 */
function fetchAhead(count: u32): void {
  const end = AHEAD + count * 8;
  let bits: u32 = 0;
  for (let index: u32 = 0; index < count; index++) {
    const event = HeapEvent.at(BATCH, index);
    const address = select(event.oldAddress, event.newAddress, event.header & FREES);
    const region = Regions.slot(Regions.homeOf(address));
    store<Region>(AHEAD + index * 8, region);
    store<u32>(AHEAD + index * 8, (<u32>address) & OFFSET_MASK, 4);
  }
  for (let at = AHEAD; at < end; at += 8) bits |= load<Region>(at).blocks;
  for (let at = AHEAD; at < end; at += 8) {
    const region = load<Region>(at);
    store<Entry>(at, region.entry(region.homeOf(load<u32>(at, 4))));
  }
  for (let at = AHEAD; at < end; at += 8) {
    const entry = load<usize>(at);
    bits |= load<u32>(entry) | load<u32>(entry, ENTRY_REACH);
  }
  totals.unused = bits;
}

export function aggregate(count: u32): void {
  if (LiveHeap.count > CACHED_BLOCKS) fetchAhead(count);
  Step.all(count);
  totals.liveBlocks = LiveHeap.count;
}
