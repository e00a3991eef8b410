// The live blocks, by address. The time goes to cache misses, so each region of the address space
// has a small table of its own, with 8 or 12 bytes for a block. Blocks that are allocated or swept
// one after another then share cache lines, and growing copies only one region at a time.

import { giveBack, take } from './pool';
import { Entry, OFFSET_MASK, REGION_BITS } from './region';
import { Regions } from './regions';
import { ANALYSES } from './variant';

/** A block of this size or more has a `LargeBlock`, whose address stands in for its site. */
const LARGE: u32 = (1 << (32 - REGION_BITS)) - 2;
const LARGE_BLOCK_BYTES: usize = 16;
/** Up to here a float holds a birth exactly. */
const EXACT_BIRTHS: f64 = 16777216;

@unmanaged
class LargeBlock {
  size: f64;
  site: u32;
}

/** For a whole number below 2^32: the sum has it in its low bits, with none of a cast's checks. */
function integerOf(whole: f64): u32 {
  return <u32>reinterpret<u64>(whole + <f64>((<u64>1) << 52));
}

export class LiveHeap {
  static count: u32 = 0;
  /** The block that was last read, removed or replaced. */
  static site: u32 = 0;
  static size: f64 = 0;
  static birth: f64 = 0;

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
  @inline static put(address: u64, site: u32, size: f64, birth: f64): bool {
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
      entry.site = site;
    } else {
      entry.key = offset | ((LARGE + 1) << REGION_BITS);
      entry.site = LiveHeap.addLarge(site, size);
    }
    // Rounded down, so that no block seems born after the sweep that frees it began.
    if (ANALYSES) entry.birth = <f32>(birth < EXACT_BIRTHS ? birth : birth - birth / EXACT_BIRTHS);
    return replaces;
  }

  /** The birth must be one that an entry has held. */
  static setBirth(address: u64, birth: f64): void {
    const region = Regions.find(address);
    region.entry(region.indexOf((<u32>address) & OFFSET_MASK)).birth = <f32>birth;
  }

  /** Returns whether the block is large. */
  @inline static read(entry: Entry): bool {
    const size = (entry.key >> REGION_BITS) - 1;
    if (ANALYSES) LiveHeap.birth = entry.birth;
    if (size !== LARGE) {
      LiveHeap.site = entry.site;
      LiveHeap.size = <f64>(<i32>size);
      return false;
    }
    const large = changetype<LargeBlock>(entry.site);
    LiveHeap.site = large.site;
    LiveHeap.size = large.size;
    return true;
  }

  @inline static takeOut(entry: Entry): void {
    if (LiveHeap.read(entry)) giveBack(entry.site, LARGE_BLOCK_BYTES);
  }

  static addLarge(site: u32, size: f64): u32 {
    const large = changetype<LargeBlock>(take(LARGE_BLOCK_BYTES));
    large.site = site;
    large.size = size;
    return changetype<u32>(large);
  }
}
