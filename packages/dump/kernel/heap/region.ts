import { giveBack, takeWritten } from '../shared/pool';
import { Entry, ENTRY_BYTES, REGION_BITS } from './entry';

/** Real blocks are at least 32 bytes apart. */
const USUAL_SPACING_BITS: u32 = 5;
const FIRST_SIZE_BITS: u32 = 2;
/** A smaller table grows fourfold, to move its blocks less often. */
const SMALL_SIZE_BITS: u32 = 6;
/** Such a table has a home for each real block, so only overlapping blocks collide in it. */
const WHOLE_SIZE_BITS = REGION_BITS - USUAL_SPACING_BITS;

const LISTED = memory.data(4 + (4 << REGION_BITS), 4);

/** A part of the address space, with a small hash table of its blocks. */
@unmanaged
export class Region {
  /** 0 marks a slot with no region. */
  lastAddress: u64;
  table: usize;
  /** After this many more collisions, the table is reviewed. */
  patience: u16;
  /** Shifting an address left and then right by these leaves the bits that choose its entry. */
  leftShift: u8;
  rightShift: u8;

  /** The entry of a block that `listBlocks` has found. */
  @inline static listed(index: u32): Entry {
    return load<Entry>(LISTED + 4 * index);
  }

  @inline get size(): u32 {
    return 1 << this.sizeBits;
  }

  @inline get sizeBits(): u32 {
    return 32 - <u32>this.rightShift;
  }

  /** Neighbouring blocks have neighbouring entries. */
  @inline homeOf(address: u32): Entry {
    const index = (address << (<u32>this.leftShift)) >> (<u32>this.rightShift);
    return changetype<Entry>(this.table + index * ENTRY_BYTES);
  }

  /** Returns how many it has. */
  listBlocks(): u32 {
    let next = LISTED;
    const end = this.table + this.size * ENTRY_BYTES;
    for (let home = this.table; home < end; home += ENTRY_BYTES) {
      let entry = changetype<Entry>(home);
      for (; entry.isCrowded; entry = entry.second, next += 4) store<Entry>(next, entry.first);
      store<Entry>(next, entry);
      next += 4 * <usize>(entry.key !== 0);
    }
    return <u32>(next - LISTED) / 4;
  }

  get isEmpty(): bool {
    const end = this.table + this.size * ENTRY_BYTES;
    let home = this.table;
    while (home < end && changetype<Entry>(home).key === 0) home += ENTRY_BYTES;
    return home === end;
  }

  open(lastAddress: u64): void {
    this.lastAddress = lastAddress;
    this.makeTable(FIRST_SIZE_BITS, USUAL_SPACING_BITS);
  }

  close(): void {
    giveBack(this.table, this.size * ENTRY_BYTES);
  }

  /** Returns whether its blocks have moved to another table. */
  @inline noteCollision(): bool {
    return --this.patience === 0 ? this.review() : false;
  }

  private sizeBitsFor(blocks: u32): u32 {
    const sizeBits = this.sizeBits;
    if (sizeBits < SMALL_SIZE_BITS) return blocks * 2 > this.size ? sizeBits + 2 : sizeBits;
    if (sizeBits < WHOLE_SIZE_BITS) return blocks * 3 > this.size ? sizeBits + 1 : sizeBits;
    return blocks > this.size ? sizeBits + 1 : sizeBits;
  }

  /** The table may grow. Low bits that all its blocks share have no say in their homes. */
  private review(): bool {
    const blocks = this.listBlocks();
    let differences: u32 = 0;
    for (let index: u32 = 1; index < blocks; index++)
      differences |= Region.listed(index).offset ^ Region.listed(0).offset;
    const sizeBits = this.sizeBitsFor(blocks);
    const spacingBits = min(max(USUAL_SPACING_BITS, ctz(differences)), REGION_BITS - sizeBits);
    this.patience = <u16>(1 + this.size / (sizeBits < WHOLE_SIZE_BITS ? 8 : 1));
    if (sizeBits === this.sizeBits && this.leftShift === 32 - sizeBits - spacingBits) return false;

    const oldTable = this.table;
    const oldBytes = this.size * ENTRY_BYTES;
    this.makeTable(sizeBits, spacingBits);
    for (let at = oldTable; at < oldTable + oldBytes; at += ENTRY_BYTES) {
      const old = changetype<Entry>(at);
      for (; old.isCrowded; old.keepOnly(old.second)) this.moveIn(old.first);
      if (old.key !== 0) this.moveIn(old);
    }
    giveBack(oldTable, oldBytes);
    return true;
  }

  private makeTable(sizeBits: u32, spacingBits: u32): void {
    this.table = takeWritten(ENTRY_BYTES << sizeBits);
    this.leftShift = <u8>(32 - sizeBits - spacingBits);
    this.rightShift = <u8>(32 - sizeBits);
    this.patience = <u16>(1 + this.size / 16);
  }

  @inline private moveIn(block: Entry): void {
    const home = this.homeOf(block.offset);
    if (home.key === 0) home.copyFrom(block);
    else home.crowdWith(block);
  }
}
