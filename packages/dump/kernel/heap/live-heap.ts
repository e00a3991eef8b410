// The live blocks, by address. The time goes to cache misses, so each region of the address space
// has a small table of its own, with 8 or 12 bytes for a block. Blocks that are allocated or swept
// one after another then share cache lines, and growing copies only one region at a time.

import { Entry, NO_ENTRY, NOTED, offsetOf } from './entry';
import { Note } from './note';
import { Region } from './region';
import { Regions } from './regions';
import { ANALYSES } from './variant';

export const NO_BLOCK: f64 = -1;

export class LiveHeap {
  /** The block that was last read, removed or replaced. If there was none, its size is `NO_BLOCK`. */
  static size: f64 = 0;
  static tally: u32 = 0;
  static birth: f64 = 0;
  /** Its note's address, or 0. Of a block that is gone, it can be read until the next note is made. */
  static note: usize = 0;

  /** `home` is what `Regions.homeOf` gives for the address. */
  static remove(home: Entry, address: u64): void {
    const offset = offsetOf(address);
    let parent = NO_ENTRY;
    let sibling = NO_ENTRY;
    let entry = home;
    while (entry.isCrowded) {
      parent = entry;
      const isFirst = parent.first.offset === offset;
      entry = select(parent.first, parent.second, isFirst);
      sibling = select(parent.second, parent.first, isFirst);
    }
    if (entry.offset !== offset) entry = NO_ENTRY;
    LiveHeap.takeOut(entry);
    if (entry === NO_ENTRY) return;
    if (parent === NO_ENTRY) entry.key = 0;
    else parent.keepOnly(sibling);
  }

  /** Adds a block, in place of any at its address. Returns whether the homes of its region have moved. */
  static put(home: Entry, address: u64, tally: u32, size: f64, birth: f64): bool {
    const entry = LiveHeap.search(home, address);
    const hasPlace = entry.key === 0 || entry.offset === offsetOf(address);
    LiveHeap.takeOut(select(entry, NO_ENTRY, hasPlace));
    const added = select(entry, NEW_BLOCK, hasPlace);
    added.set(Entry.keyOf(size), address, tally, birth);
    if (added.key >= NOTED) LiveHeap.addNote(added, tally, size);
    if (hasPlace) return false;
    entry.crowdWith(added);
    return Regions.find(address).noteCollision();
  }

  /** The entry for an address; its key is 0 if no block is live there. */
  static entryAt(address: u64): Entry {
    const entry = LiveHeap.search(Regions.homeOf(address, false), address);
    return entry.offset === offsetOf(address) ? entry : NO_ENTRY;
  }

  /** A live block's note, which is made if it has none. */
  static noteOf(entry: Entry): Note {
    if (entry.key < NOTED) LiveHeap.addNote(entry, entry.tally, entry.size);
    return changetype<Note>(entry.tally);
  }

  @inline static read(entry: Entry): void {
    if (ANALYSES) LiveHeap.birth = entry.birth;
    if (entry.key < NOTED) {
      LiveHeap.note = 0;
      LiveHeap.tally = entry.tally;
      LiveHeap.size = entry.size;
    } else {
      LiveHeap.note = entry.tally;
      LiveHeap.tally = changetype<Note>(entry.tally).tally;
      LiveHeap.size = changetype<Note>(entry.tally).size;
    }
  }

  /** `newIndices` is the address of a `u32` for each tally. */
  static renumberTallies(newIndices: usize): void {
    for (let slot: u32 = 0; slot < Regions.slotCount; slot++) renumberRegion(slot, newIndices);
  }

  /** The entry of the block at an address, or else the last at its home. */
  @inline private static search(home: Entry, address: u64): Entry {
    const offset = offsetOf(address);
    let entry = home;
    while (entry.isCrowded)
      entry = select(entry.first, entry.second, entry.first.offset === offset);
    return entry;
  }

  private static addNote(entry: Entry, tally: u32, size: f64): void {
    entry.key = NOTED | entry.offset;
    entry.tally = changetype<u32>(Note.make(tally, size));
  }

  @inline private static takeOut(entry: Entry): void {
    LiveHeap.read(entry);
    if (LiveHeap.note !== 0) changetype<Note>(LiveHeap.note).drop();
  }
}

const NEW_BLOCK = changetype<Entry>(memory.data(<i32>offsetof<Entry>(), 4));

function renumberRegion(slot: u32, newIndices: usize): void {
  const count = Regions.listBlocks(slot);
  for (let index: u32 = 0; index < count; index++) {
    const entry = Region.listed(index);
    if (entry.key < NOTED) {
      entry.tally = load<u32>(newIndices + 4 * entry.tally);
    } else {
      const note = changetype<Note>(entry.tally);
      note.tally = load<u32>(newIndices + 4 * note.tally);
    }
  }
}
