// The live blocks, by address. The time goes to cache misses, so each region of the address space
// has a small table of its own, with 8 or 12 bytes for a block. Blocks that are allocated or swept
// one after another then share cache lines, and growing copies only one region at a time.

import { Note } from './note';
import { Entry, OFFSET_MASK, REGION_BITS } from './region';
import { Regions } from './regions';
import { ANALYSES } from './variant';

/** A block of this size or more has a `Note`, whose address stands in for its tally. */
const LARGE: u32 = (1 << (32 - REGION_BITS)) - 2;
const NO_ENTRY = memory.data(<i32>offsetof<Entry>(), 4);
/** Up to here a float holds a birth exactly. */
const EXACT_BIRTHS: f64 = 16777216;

/** For a whole number below 2^32: the sum has it in its low bits, with none of a cast's checks. */
function integerOf(whole: f64): u32 {
  return <u32>reinterpret<u64>(whole + <f64>((<u64>1) << 52));
}

export class LiveHeap {
  static count: u32 = 0;
  /** The block that was last read, removed or replaced. */
  static tally: u32 = 0;
  static size: f64 = 0;
  static birth: f64 = 0;
  /** Its note's address, or 0. Of a block that is gone, it can be read until the next note is made. */
  static note: usize = 0;

  /** Returns whether a block was live at the address. */
  @inline static remove(address: u64): bool {
    const region = Regions.find(address);
    if (region.sizeBits === 0) return false;
    const index = region.indexOf((<u32>address) & OFFSET_MASK);
    const entry = region.entry(index);
    if (entry.key === 0) return false;
    LiveHeap.takeOut(entry);
    region.removeAt(index);
    LiveHeap.count--;
    return true;
  }

  /** Adds a block, and returns whether it replaced one that was live at the address. */
  @inline static put(address: u64, tally: u32, size: f64, birth: f64): bool {
    let region = Regions.find(address);
    if (region.isFull) region = Regions.withRoom(address);
    const offset = (<u32>address) & OFFSET_MASK;
    const entry = region.entry(region.indexOf(offset));
    const replaces = entry.key !== 0;
    if (replaces) {
      LiveHeap.takeOut(entry);
    } else {
      region.blocks++;
      LiveHeap.count++;
    }
    if (size < <f64>LARGE) {
      entry.key = offset | ((integerOf(size) + 1) << REGION_BITS);
      entry.tally = tally;
    } else {
      entry.key = offset | ((LARGE + 1) << REGION_BITS);
      entry.tally = changetype<u32>(Note.make(tally, size));
    }
    // Rounded down, so that no block seems born after the sweep that frees it began.
    if (ANALYSES) entry.birth = <f32>(birth < EXACT_BIRTHS ? birth : birth - birth / EXACT_BIRTHS);
    return replaces;
  }

  /** The entry for an address; its key is 0 if no block is live there. */
  static entryAt(address: u64): Entry {
    const region = Regions.find(address);
    if (region.sizeBits === 0) return changetype<Entry>(NO_ENTRY);
    return region.entry(region.indexOf((<u32>address) & OFFSET_MASK));
  }

  /** A live block's note, which is made if it has none. */
  static noteOf(entry: Entry): Note {
    LiveHeap.read(entry);
    if (LiveHeap.note === 0) {
      entry.key = (entry.key & OFFSET_MASK) | ((LARGE + 1) << REGION_BITS);
      entry.tally = changetype<u32>(Note.make(LiveHeap.tally, LiveHeap.size));
    }
    return changetype<Note>(entry.tally);
  }

  @inline static read(entry: Entry): void {
    const size = (entry.key >> REGION_BITS) - 1;
    if (ANALYSES) LiveHeap.birth = entry.birth;
    if (size !== LARGE) {
      LiveHeap.note = 0;
      LiveHeap.tally = entry.tally;
      LiveHeap.size = <f64>(<i32>size);
    } else {
      LiveHeap.note = entry.tally;
      LiveHeap.tally = changetype<Note>(entry.tally).tally;
      LiveHeap.size = changetype<Note>(entry.tally).size;
    }
  }

  @inline static takeOut(entry: Entry): void {
    LiveHeap.read(entry);
    if (LiveHeap.note !== 0) changetype<Note>(LiveHeap.note).drop();
  }

  /** `newIndices` is the address of a `u32` for each tally. */
  static renumberTallies(newIndices: usize): void {
    for (let slot: u32 = 0; slot < Regions.slotCount; slot++) {
      const region = Regions.slot(slot);
      for (let index: u32 = 0; region.blocks > 0 && index <= region.mask; index++) {
        const entry = region.entry(index);
        if (entry.key === 0) continue;
        LiveHeap.read(entry);
        const tally = load<u32>(newIndices + 4 * LiveHeap.tally);
        if (LiveHeap.note === 0) entry.tally = tally;
        else changetype<Note>(LiveHeap.note).tally = tally;
      }
    }
  }
}
