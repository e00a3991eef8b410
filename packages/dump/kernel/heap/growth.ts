// Follows the blocks that grow by doubling, as the parts of a table do.
import { LiveHeap } from './live-heap';
import { Growth, GROWTH_BYTES, Note, NOTE_BYTES, Witness, WITNESSES } from './note';
import { Meaning } from './meanings';

/** Smaller tables are made by the thousand, and hold too little to matter. */
export const LEAST_FOLLOWED_SIZE: f64 = 512;
/** An array of 2^n + 1 slots does not quite double. */
const DOUBLING: f64 = 1.9;

const LATEST_COUNT = 2 * WITNESSES;
/** The latest allocations, as a ring. */
const LATEST = memory.data(<i32>(LATEST_COUNT * offsetof<Witness>()), 8);
let allocations: u32 = 0;
/** A copy of the note of the block that has grown, since the new block may take its place. */
const oldNote = changetype<Note>(memory.data(<i32>NOTE_BYTES, 8));

export class Growths {
  /** An `age` of 0 is the last allocation. */
  @inline static latest(age: u32): Witness {
    const index = (allocations - 1 - age) & (LATEST_COUNT - 1);
    return changetype<Witness>(LATEST + index * offsetof<Witness>());
  }

  @inline static allocated(address: u64, meaning: Meaning): void {
    allocations++;
    const witness = Growths.latest(0);
    witness.address = address;
    const siteAndSize = load<u64>(changetype<usize>(meaning), offsetof<Meaning>('siteIndex'));
    store<u64>(changetype<usize>(witness), siteAndSize, offsetof<Witness>('site'));
  }

  /** The profiler makes many buffers when it lists the C symbols again. They must not crowd out the witnesses. */
  static vmAllocated(): void {
    const last = Growths.latest(0);
    const before = Growths.latest(1);
    if (before.site !== last.site || <f64>before.size < LEAST_FOLLOWED_SIZE) return;
    v128.store(changetype<usize>(before), v128.load(changetype<usize>(last)));
    allocations--;
  }

  /** Keeps the history of the block that was just removed. `note` may be 0. */
  static holdHistory(note: usize): void {
    if (note !== 0) memory.copy(changetype<usize>(oldNote), note, NOTE_BYTES);
    else oldNote.doublings = 0;
  }

  /** An array that has grown by itself has 2^n + 1 slots of 8 bytes. */
  @inline static isArraySize(size: u32): bool {
    return popcnt(size - 8) === 1;
  }

  /** The last allocation has replaced the block whose history is held. */
  static replaced(oldSize: f64, wasRebuilt: bool, now: f64): void {
    const last = Growths.latest(0);
    const entry = LiveHeap.entryAt(last.address);
    if (entry.key === 0) return;
    // An old array that `table.new` made may have had any size.
    const isOldArray = !wasRebuilt && entry.birth < 0 && Growths.isArraySize(last.size);
    if (isOldArray ? <f64>last.size <= oldSize : <f64>last.size < DOUBLING * oldSize) return;
    const note = LiveHeap.noteOf(entry);
    const growth = note.growth(0);
    note.doublings = oldNote.doublings + 1;
    note.wasRebuilt = wasRebuilt;
    note.firstTime = oldNote.doublings > 0 ? oldNote.firstTime : now;
    if (oldNote.doublings > 0) {
      note.thirdLastTime = oldNote.growth(1).time;
      memory.copy(
        changetype<usize>(note.growth(1)),
        changetype<usize>(oldNote.growth(0)),
        GROWTH_BYTES,
      );
    }
    growth.time = now;
    growth.site = last.site;
    for (let age: u32 = 0; age < WITNESSES; age++) {
      const place = changetype<usize>(growth) + offsetof<Growth>() + age * offsetof<Witness>();
      v128.store(place, v128.load(changetype<usize>(Growths.latest(age + 1))));
    }
  }
}
