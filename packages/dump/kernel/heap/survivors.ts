// At the end of a recording, walks the live blocks.
import { take } from '../shared/pool';
import { Amount } from './amount';
import { Entry, integerOf, NOTED } from './entry';
import { doubtCount, Gaps } from './gaps';
import { countedBlock, grownBlock } from './host';
import { LiveHeap } from './live-heap';
import { Note } from './note';
import { Region } from './region';
import { Regions } from './regions';
import { Evidence, Sites } from './sites';
import { Tallies, Tally } from './tallies';
import { totals } from './totals';
import { SIZES, Turnover } from './turnover';

/** V8 optimizes WebAssembly only between calls, so one long call would run slowly to its end. */
const SLOTS_IN_A_CALL: u32 = 64;
/** A site with fewer live blocks gets no census. */
const FEWEST_BLOCKS: u32 = 4;
const CENSUS_BYTES: usize = 1536;

/**
 * A site's live blocks, less those that grew. A `u32` follows for each period, which says how many were
 * born in it, and then one for each size, which says how many of it were spared.
 */
@unmanaged
export class Census {
  survivedBytes: f64;
  /** Of the blocks that at least one sweep has left alone. */
  sparedBytes: f64;
  sparedBlocks: f64;
  /** How many spared blocks have the size of a boxed pointer. */
  pointers: u32;
  padding: u32;
  largestSurvivor: f64;
}

export const PERIODS = <u32>((CENSUS_BYTES - offsetof<Census>()) / 4) - SIZES;

/** The latest births that two whole sweeps, and that one, have looked at. */
let horizon: f64 = 0;
let nearHorizon: f64 = 0;
let periodsInByte: f64 = 0;

export function startCensus(twoSweeps: f64, oneSweep: f64): void {
  horizon = twoSweeps;
  nearHorizon = oneSweep;
  periodsInByte = <f64>PERIODS / totals.allocatedBytes;
  for (let index: u32 = 0; index < Tallies.count; index++) {
    const tally = Tallies.at(index);
    if (tally.liveBlocks > 0) Sites.evidenceOf(tally.site).liveBlocks += <u32>tally.liveBlocks;
  }
}

class Count {
  @inline static inCensus(
    site: Evidence,
    size: f64,
    place: u32,
    birth: f64,
    isInDoubt: bool,
  ): void {
    if (birth < 0) return;
    if (site.census === 0) {
      if (site.liveBlocks < FEWEST_BLOCKS) return;
      site.census = take(CENSUS_BYTES);
    }
    const census = changetype<Census>(site.census);
    const period = integerOf(floor(birth * periodsInByte));
    const count = site.census + offsetof<Census>() + 4 * min(PERIODS - 1, period);
    store<u32>(count, load<u32>(count) + 1);
    if (isInDoubt) return;
    if (birth > nearHorizon) return;
    Amount.add(site.census + offsetof<Census>('sparedBytes'), Amount.ofBlock(size));
    census.pointers += <u32>((integerOf(size) | 8) === 24);
    const ofSize = site.census + offsetof<Census>() + 4 * (PERIODS + place);
    store<u32>(ofSize, load<u32>(ofSize) + 1);
    if (birth > horizon) return;
    census.survivedBytes += size;
    // `max` of floats has a branch for equal ones, which sizes often are.
    if (size > census.largestSurvivor) census.largestSurvivor = size;
  }

  @inline static inTally(tally: Tally, size: f64, birth: f64): void {
    if (birth <= horizon) Amount.add(tally.survived, Amount.ofBlock(size));
  }
}

/** Any block may have a note, or be in doubt. */
function countAnyBlock(entry: Entry): void {
  LiveHeap.read(entry);
  const tally = Tallies.at(LiveHeap.tally);
  const note = changetype<Note>(LiveHeap.note);
  const hasGrown = LiveHeap.note !== 0 && note.doublings > 0;
  const isInDoubt = Gaps.isInDoubt(hasGrown ? note.growth(0).time : entry.birth);
  const place = Turnover.placeOf(LiveHeap.size);
  Turnover.spared(place, entry.birth);
  if (!isInDoubt) Count.inTally(tally, LiveHeap.size, entry.birth);
  if (!hasGrown)
    Count.inCensus(Sites.evidenceOf(tally.site), LiveHeap.size, place, entry.birth, isInDoubt);
  else if (!isInDoubt) grownBlock(LiveHeap.note, entry.birth);
}

/** Counts the survivors among some of the live blocks. Returns the `first` of the next call, or 0 after the last. */
export function countSurvivors(first: u32): u32 {
  const leastUnusualKey: u32 = doubtCount() > 0 ? 0 : NOTED;
  const end = min(first + SLOTS_IN_A_CALL, Regions.slotCount);
  for (let slot = first; slot < end; slot++) {
    const count = Regions.listBlocks(slot);
    for (let index: u32 = 0; index < count; index++) {
      const entry = Region.listed(index);
      if (entry.key >= leastUnusualKey) {
        countAnyBlock(entry);
        continue;
      }
      const tally = Tallies.at(entry.tally);
      const size = entry.size;
      const birth = <f64>entry.birth;
      const place = Turnover.placeOf(size);
      Turnover.spared(place, birth);
      Count.inTally(tally, size, birth);
      Count.inCensus(Sites.evidenceOf(tally.site), size, place, birth, false);
    }
  }
  return end < Regions.slotCount ? end : 0;
}

/** Of the block that was last read, which that site allocated. */
function isInCensus(site: u32): bool {
  const hasGrown = LiveHeap.note !== 0 && changetype<Note>(LiveHeap.note).doublings > 0;
  return Sites.evidenceOf(site).census !== 0 && !hasGrown && !Gaps.isInDoubt(LiveHeap.birth);
}

/** After `countSurvivors`, and called as it is. Tells of the blocks in the censuses that a sweep has spared. */
export function listSpared(first: u32): u32 {
  const end = min(first + SLOTS_IN_A_CALL, Regions.slotCount);
  for (let slot = first; slot < end; slot++) {
    const count = Regions.listBlocks(slot);
    for (let index: u32 = 0; index < count; index++) {
      const entry = Region.listed(index);
      if (entry.birth < 0 || entry.birth > nearHorizon) continue;
      LiveHeap.read(entry);
      const site = Tallies.at(LiveHeap.tally).site;
      if (isInCensus(site)) countedBlock(site, LiveHeap.size, entry.birth);
    }
  }
  return end < Regions.slotCount ? end : 0;
}

/** Whether the block at an address is one that a site had allocated by then. */
export function isStillLive(low: u32, high: u32, site: u32, time: f64): bool {
  const entry = LiveHeap.entryAt(((<u64>high) << 32) | (<u64>low));
  if (entry.key === 0) return false;
  LiveHeap.read(entry);
  return Tallies.at(LiveHeap.tally).site === site && LiveHeap.birth <= time;
}
