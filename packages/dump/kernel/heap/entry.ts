import { Spares } from './spares';
import { ANALYSES } from './variant';

/** Addresses that differ only in this many low bits are in one region. */
export const REGION_BITS: u32 = 14;
export const OFFSET_MASK: u32 = (1 << REGION_BITS) - 1;

const CROWDED: u32 = u32.MAX_VALUE;
/** The key, less its offset, of a block that has a `Note`. */
export const NOTED: u32 = (CROWDED - (1 << REGION_BITS)) & ~OFFSET_MASK;
/** A key has no room for this size. */
const LARGE = <f64>((NOTED >> REGION_BITS) - 1);
/** Up to here a float holds a birth exactly. */
const EXACT_BIRTHS: f64 = 16777216;

export const ENTRY_BYTES = <u32>(ANALYSES ? offsetof<Entry>() : offsetof<Entry>('birth'));
const PAIR_BYTES = 2 * ENTRY_BYTES;

/** For a whole number below 2^32: the sum has it in its low bits, with none of a cast's checks. */
export function integerOf(whole: f64): u32 {
  return <u32>reinterpret<u64>(whole + <f64>((<u64>1) << 52));
}

export function offsetOf(address: u64): u32 {
  return (<u32>address) & OFFSET_MASK;
}

/**
 * A place in a region's table. It is empty, holds a live block, or is crowded: then it points to
 * two more entries, of which the first holds a block and the second is not empty.
 */
@unmanaged
export class Entry {
  /** A block's offset in its region and, above that, its size plus one. 0 marks an empty entry. */
  key: u32;
  /** Or else the address of its note, or of the two entries. */
  tally: u32;
  /** Only in the build that analyses. */
  birth: f32;

  @inline get offset(): u32 {
    return this.key & OFFSET_MASK;
  }

  /** Of a block with no note. An empty entry's is less than 0. */
  @inline get size(): f64 {
    return <f64>(<i32>(this.key >> REGION_BITS) - 1);
  }

  @inline get isCrowded(): bool {
    return this.key === CROWDED;
  }

  @inline get first(): Entry {
    return changetype<Entry>(this.tally);
  }

  @inline get second(): Entry {
    return changetype<Entry>(this.tally + ENTRY_BYTES);
  }

  /** Less the offset. A large block is marked as having a note, which `LiveHeap.put` then makes. */
  @inline static keyOf(size: f64): u32 {
    return size < LARGE ? (integerOf(size) + 1) << REGION_BITS : NOTED;
  }

  /** Whether it holds the block at an address, and that has no note. */
  @inline holdsPlainly(address: u64): bool {
    // An offset that differs comes to the top, and an empty entry wraps round.
    const sizeCode = rotr(this.key ^ offsetOf(address), REGION_BITS);
    return sizeCode - 1 < (NOTED >> REGION_BITS) - 1;
  }

  @inline set(key: u32, address: u64, tally: u32, birth: f64): void {
    this.key = key | offsetOf(address);
    this.tally = tally;
    // Rounded down, so that no block seems born after the sweep that frees it began.
    if (ANALYSES) this.birth = <f32>(birth < EXACT_BIRTHS ? birth : birth - birth / EXACT_BIRTHS);
  }

  @inline copyFrom(other: Entry): void {
    store<u64>(changetype<usize>(this), load<u64>(changetype<usize>(other)));
    if (ANALYSES) this.birth = other.birth;
  }

  /** Adds a block to what it holds. */
  crowdWith(block: Entry): void {
    const pair = Spares.take(PAIR_BYTES);
    changetype<Entry>(pair).copyFrom(block);
    changetype<Entry>(pair + ENTRY_BYTES).copyFrom(this);
    this.key = CROWDED;
    this.tally = <u32>pair;
  }

  /** A crowded entry becomes one of its two. */
  @inline keepOnly(kept: Entry): void {
    const pair = this.tally;
    this.copyFrom(kept);
    Spares.giveBack(pair);
  }
}

/** The home of every address whose region has no table. It stays empty. */
export const NO_ENTRY = changetype<Entry>(memory.data(<i32>offsetof<Entry>(), 4));
