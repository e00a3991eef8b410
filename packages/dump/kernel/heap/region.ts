import { giveBack, takeWritten } from '../shared/pool';
import { ANALYSES } from './variant';

/** Addresses that differ only in this many low bits are in one region. */
export const REGION_BITS: u32 = 14;
export const OFFSET_MASK: u32 = (1 << REGION_BITS) - 1;
/** Real blocks are at least 32 bytes apart. */
const SPACING_BITS: i32 = 5;

/** A live block. */
@unmanaged
export class Entry {
  /** Its offset in its region and, above that, its size plus one. 0 marks an empty entry. */
  key: u32;
  tally: u32;
  /** Only in the build that analyses. */
  birth: f32;
}

const ENTRY_BYTES = <u32>(ANALYSES ? offsetof<Entry>() : offsetof<Entry>('birth'));

/** A part of the address space, with a small hash table of its blocks. */
@unmanaged
export class Region {
  /** The other bits of its addresses. */
  number: u64;
  table: usize;
  blocks: u16;
  /** The table has 2 to this power of entries. 0 marks a slot with no region. */
  sizeBits: u8;
  spacingBits: u8;

  @inline get mask(): u32 {
    return (1 << (<u32>this.sizeBits)) - 1;
  }

  /** Five eighths full, or without a table. */
  @inline get isFull(): bool {
    return <i32>this.blocks * 8 + 7 >= 5 << (<i32>this.sizeBits);
  }

  @inline entry(index: u32): Entry {
    return changetype<Entry>(this.table + index * ENTRY_BYTES);
  }

  /** Where the search for a block starts. Neighbouring blocks have neighbouring entries. */
  @inline homeOf(offset: u32): u32 {
    return (offset >> (<u32>this.spacingBits)) & this.mask;
  }

  /** The index of the entry for an offset, or of the empty one where it belongs. */
  @inline indexOf(offset: u32): u32 {
    let index = this.homeOf(offset);
    for (; ; index = (index + 1) & this.mask) {
      const key = this.entry(index).key;
      // As one condition, V8 would work out both sides every time.
      if (key === 0) break;
      if ((key & OFFSET_MASK) === offset) break;
    }
    return index;
  }

  /** Later entries move back into the hole, if it lies between them and their home. */
  @inline removeAt(index: u32): void {
    const mask = this.mask;
    let hole = index;
    for (let next = (hole + 1) & mask; this.entry(next).key !== 0; next = (next + 1) & mask) {
      if (
        ((next - this.homeOf(this.entry(next).key & OFFSET_MASK)) & mask) <
        ((next - hole) & mask)
      )
        continue;
      Region.copy(this.entry(next), this.entry(hole));
      hole = next;
    }
    this.entry(hole).key = 0;
    this.blocks--;
  }

  /** Makes the first table, or a larger one. A small table grows fourfold, to move its blocks less often. */
  grow(): void {
    const oldTable = this.table;
    const oldBytes: usize = this.sizeBits === 0 ? 0 : ENTRY_BYTES << (<u32>this.sizeBits);
    this.sizeBits += this.sizeBits < 6 ? 2 : 1;
    this.table = takeWritten(ENTRY_BYTES << (<u32>this.sizeBits));
    this.spacingBits = <u8>max(0, min(SPACING_BITS, <i32>REGION_BITS - <i32>this.sizeBits));
    for (let at = oldTable; at < oldTable + oldBytes; at += ENTRY_BYTES) {
      const old = changetype<Entry>(at);
      if (old.key !== 0) Region.copy(old, this.entry(this.indexOf(old.key & OFFSET_MASK)));
    }
    if (oldBytes > 0) giveBack(oldTable, oldBytes);
  }

  dropTable(): void {
    giveBack(this.table, ENTRY_BYTES << (<u32>this.sizeBits));
  }

  @inline static copy(from: Entry, to: Entry): void {
    to.key = from.key;
    to.tally = from.tally;
    if (ANALYSES) to.birth = from.birth;
  }
}
