import { giveBack, takeWritten } from '../shared/pool';
import { Region, REGION_BITS } from './region';

let slotBits: u32 = 6;
let slots = takeWritten(offsetof<Region>() << slotBits);
let count: u32 = 0;

/** A hash table of the regions that have blocks. */
export class Regions {
  @inline static get slotCount(): u32 {
    return 1 << slotBits;
  }

  @inline static slot(index: u32): Region {
    return changetype<Region>(slots + index * offsetof<Region>());
  }

  /** Fibonacci hashing spreads consecutive regions evenly, so that they hardly ever collide. */
  @inline static homeOf(address: u64): u32 {
    return <u32>(((address >> REGION_BITS) * 0x9e3779b97f4a7c15) >> (64 - slotBits));
  }

  /** An address's region, or the empty slot where it belongs. */
  @inline static find(address: u64): Region {
    const home = Regions.slot(Regions.homeOf(address));
    return home.number === address >> REGION_BITS ? home : Regions.search(address);
  }

  static search(address: u64): Region {
    let index = Regions.homeOf(address);
    while (
      Regions.slot(index).number !== address >> REGION_BITS &&
      Regions.slot(index).sizeBits !== 0
    ) {
      index = (index + 1) & (Regions.slotCount - 1);
    }
    return Regions.slot(index);
  }

  /** An address's region, with room for one more block. */
  static withRoom(address: u64): Region {
    if (Regions.find(address).sizeBits === 0 && ++count * 2 > Regions.slotCount) Regions.rebuild();
    const region = Regions.find(address);
    region.number = address >> REGION_BITS;
    region.grow();
    return region;
  }

  /** Makes room for a region by dropping those that have no blocks left, and by growing if need be. */
  static rebuild(): void {
    const old = slots;
    const oldBytes = offsetof<Region>() << slotBits;
    count = 1;
    for (let index: u32 = 0; index < Regions.slotCount; index++)
      count += <u32>(Regions.slot(index).blocks > 0);
    if (count * 3 > Regions.slotCount) slotBits++;
    slots = takeWritten(offsetof<Region>() << slotBits);
    for (let at = old; at < old + oldBytes; at += offsetof<Region>()) {
      const region = changetype<Region>(at);
      if (region.blocks > 0)
        memory.copy(
          changetype<usize>(Regions.find(region.number << REGION_BITS)),
          at,
          offsetof<Region>(),
        );
      else if (region.sizeBits > 0) region.dropTable();
    }
    giveBack(old, oldBytes);
  }
}
