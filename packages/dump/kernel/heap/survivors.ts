// At the end of a recording, walks the live blocks.
import { take } from '../shared/pool';
import { Gaps } from './gaps';
import { grownBlock } from './host';
import { LiveHeap } from './live-heap';
import { Note } from './note';
import { Regions } from './regions';
import { Evidence, Sites } from './sites';
import { Tallies } from './tallies';
import { totals } from './totals';
import { Turnover } from './turnover';

/** V8 optimizes WebAssembly only between calls, so one long call would run slowly to its end. */
const SLOTS_IN_A_CALL: u32 = 64;
/** A site with fewer live blocks gets no census. */
const FEWEST_BLOCKS: u32 = 4;
const CENSUS_BYTES: usize = 768;

/** A site's live blocks, less those that grew. A `u32` follows for each period: how many were born in it. */
@unmanaged
export class Census {
  survivedBytes: f64;
  /** Of the blocks that at least one sweep has left alone. */
  sparedBytes: f64;
  sparedBlocks: f64;
  /** Of the survivors: the part that only replaces old blocks. */
  replacedBytes: f64;
  /** How many spared blocks have the size of a boxed pointer. */
  pointers: f64;
  unused: f64;
}

export const PERIODS = <u32>((CENSUS_BYTES - offsetof<Census>()) / 4);

/** The latest births that two whole sweeps, and that one, have looked at. */
let horizon: f64 = 0;
let nearHorizon: f64 = 0;

export function startCensus(twoSweeps: f64, oneSweep: f64): void {
  horizon = twoSweeps;
  nearHorizon = oneSweep;
  for (let index: u32 = 0; index < Tallies.count; index++) {
    const tally = Tallies.at(index);
    if (tally.liveBlocks > 0) Sites.evidenceOf(tally.site).liveBlocks += <u32>tally.liveBlocks;
  }
}

function addToCensus(site: Evidence, size: f64, birth: f64, isInDoubt: bool): void {
  if (site.liveBlocks < FEWEST_BLOCKS || birth < 0) return;
  if (site.census === 0) site.census = take(CENSUS_BYTES);
  const census = changetype<Census>(site.census);
  const period = min(PERIODS - 1, <u32>((birth * <f64>PERIODS) / totals.allocatedBytes));
  const count = site.census + offsetof<Census>() + 4 * period;
  store<u32>(count, load<u32>(count) + 1);
  if (birth > nearHorizon || isInDoubt) return;
  census.sparedBytes += size;
  census.sparedBlocks++;
  if (size === 16 || size === 24) census.pointers++;
  if (birth > horizon) return;
  census.survivedBytes += size;
  Turnover.survived(size);
}

/** Counts the survivors among some of the live blocks. Returns the `first` of the next call, or 0 after the last. */
export function countSurvivors(first: u32): u32 {
  const end = min(first + SLOTS_IN_A_CALL, Regions.slotCount);
  for (let slot = first; slot < end; slot++) {
    const region = Regions.slot(slot);
    for (let index: u32 = 0; region.blocks > 0 && index <= region.mask; index++) {
      const entry = region.entry(index);
      if (entry.key === 0) continue;
      LiveHeap.read(entry);
      const tally = Tallies.at(LiveHeap.tally);
      const hasGrown = LiveHeap.note !== 0 && changetype<Note>(LiveHeap.note).doublings > 0;
      const size = LiveHeap.size;
      const birth = LiveHeap.birth;
      const isInDoubt = Gaps.isInDoubt(
        hasGrown ? changetype<Note>(LiveHeap.note).growth(0).time : birth,
      );
      if (birth <= horizon && !isInDoubt) {
        tally.survivedBytes += size;
        tally.survivedBlocks++;
      }
      if (!hasGrown) addToCensus(Sites.evidenceOf(tally.site), size, birth, isInDoubt);
      else if (!isInDoubt) grownBlock(LiveHeap.note, birth);
    }
  }
  return end < Regions.slotCount ? end : 0;
}

/** After `countSurvivors`, and called as it is. `scale` is that of `Turnover.replacedBytes`. */
export function countReplaced(scale: f64, first: u32): u32 {
  if (Turnover.frees < FEWEST_BLOCKS) return 0;
  const end = min(first + SLOTS_IN_A_CALL, Regions.slotCount);
  for (let slot = first; slot < end; slot++) {
    const region = Regions.slot(slot);
    for (let index: u32 = 0; region.blocks > 0 && index <= region.mask; index++) {
      const entry = region.entry(index);
      if (entry.key === 0 || entry.birth < 0 || entry.birth > horizon) continue;
      LiveHeap.read(entry);
      const census = Sites.evidenceOf(Tallies.at(LiveHeap.tally).site).census;
      const hasGrown = LiveHeap.note !== 0 && changetype<Note>(LiveHeap.note).doublings > 0;
      if (census === 0 || hasGrown || Gaps.isInDoubt(LiveHeap.birth)) continue;
      changetype<Census>(census).replacedBytes += Turnover.replacedBytes(LiveHeap.size, scale);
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
