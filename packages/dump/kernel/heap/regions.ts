import { giveBack, takeWritten } from '../shared/pool';
import { Entry, NO_ENTRY, OFFSET_MASK, REGION_BITS } from './entry';
import { Region } from './region';

let slotBits: u32 = 11;
let hashShift: u64 = 64 - slotBits;
let slots = takeWritten(offsetof<Region>() << slotBits);
let count: u32 = 0;

/** A hash table of the regions that have had blocks lately. */
export class Regions {
  @inline static get slotCount(): u32 {
    return 1 << slotBits;
  }

  @inline static slot(index: u32): Region {
    return changetype<Region>(slots + index * offsetof<Region>());
  }

  /** Fibonacci hashing spreads consecutive regions evenly, so that they hardly ever collide. */
  @inline static firstIndexOf(address: u64): u32 {
    return <u32>(((address >> REGION_BITS) * 0x9e3779b97f4a7c15) >> hashShift);
  }

  /** An address's region, or the empty slot where it belongs. */
  static find(address: u64): Region {
    let index = Regions.firstIndexOf(address);
    for (; ; index = (index + 1) & (Regions.slotCount - 1)) {
      const lastAddress = Regions.slot(index).lastAddress;
      // As one condition, V8 would work out both sides every time.
      if (lastAddress === (address | OFFSET_MASK)) break;
      if (lastAddress === 0) break;
    }
    return Regions.slot(index);
  }

  /** Where the search for a block starts. With `opens`, which needs room, its region is made if there is none. */
  static homeOf(address: u64, opens: bool): Entry {
    const region = Regions.find(address);
    if (region.lastAddress === 0) {
      if (!opens) return NO_ENTRY;
      region.open(address | OFFSET_MASK);
      count++;
    }
    return region.homeOf(<u32>address);
  }

  /** Makes room for a batch's regions, by dropping those that have no blocks left and by growing if need be. */
  @inline static makeRoom(): void {
    if (count * 2 > Regions.slotCount) Regions.rebuild();
  }

  static rebuild(): void {
    const old = slots;
    const oldBytes = offsetof<Region>() << slotBits;
    for (let index: u32 = 0; index < Regions.slotCount; index++) {
      const region = Regions.slot(index);
      if (region.lastAddress === 0 || !region.isEmpty) continue;
      region.close();
      region.lastAddress = 0;
      count--;
    }
    if (count * 3 > Regions.slotCount) slotBits++;
    hashShift = 64 - slotBits;
    slots = takeWritten(offsetof<Region>() << slotBits);
    for (let at = old; at < old + oldBytes; at += offsetof<Region>()) {
      const lastAddress = changetype<Region>(at).lastAddress;
      if (lastAddress !== 0)
        v128.store(changetype<usize>(Regions.find(lastAddress)), v128.load(at));
    }
    giveBack(old, oldBytes);
  }

  /** Lists the blocks of the region in a slot, for `Region.listed`, and returns how many there are. */
  @inline static listBlocks(slot: u32): u32 {
    return Regions.slot(slot).lastAddress === 0 ? 0 : Regions.slot(slot).listBlocks();
  }
}
