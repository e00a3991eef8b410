import { BATCH_SIZE, FREES, HeapEvent } from '../shared';
import { Entry, OFFSET_MASK, Region } from './region';
import { Regions } from './regions';
import { BATCH, totals } from './totals';

/** A search reads about this many bytes on from its first entry, perhaps into the next cache line. */
const ENTRY_REACH = 24;
/** For each event, its likely region and its offset there, and then its likely entry. */
const AHEAD = memory.data(<i32>(BATCH_SIZE * 8), 8);

/**
 * Reads a batch's regions, and then its entries. The reads of one loop do not wait for each other,
 * so the processor overlaps their cache misses, as it cannot when it follows one event at a time.
 */
export function fetchAhead(count: u32): void {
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
