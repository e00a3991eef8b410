// A set of byte strings of a fixed size, each with a value.

import { Bytes } from './bytes';
import { MEMO, MEMO_BYTES } from './layout';

const FEWEST_CELL_BITS: u32 = 13;
const MOST_CELL_BITS: u32 = 17;
const MAX_ENTRIES: u32 = 1 << (MOST_CELL_BITS - 1);
const MAX_PROBES: u32 = 32;

/** Each is the address of an entry, or 0. */
const CELLS: usize = MEMO;
const ENTRIES: usize = CELLS + (4 << MOST_CELL_BITS);
const ENTRIES_LIMIT: usize = MEMO + MEMO_BYTES;

export const enum Kind {
  HostBytes,
  HostFunctions,
  Sample,
}

/** Its bytes follow it. */
@unmanaged
class TableEntry {
  value: u32;
  /** Holds its kind too, in the lowest bits. */
  hash: u32;
  length: u32;
  cell: usize;

  @inline get bytes(): usize {
    return changetype<usize>(this) + offsetof<TableEntry>();
  }

  @inline get next(): usize {
    return (this.bytes + this.length + 3) & ~3;
  }
}

let entriesEnd = ENTRIES;
/** The input streams through the processor's caches, and only cells that are close together stay there. */
let cellBits = FEWEST_CELL_BITS;

export class Table {
  static count: u32 = 0;

  @inline static hash(kind: Kind, start: usize, length: u32): u32 {
    let sum: u64 = 0;
    let at = start;
    for (; at + 16 < start + length; at += 16) {
      const second = load<u64>(at, 8) * 0xd6e8feb86659fd93;
      sum = rotl(sum, 23) + (load<u64>(at) * 0x9e3779b97f4a7c15 + rotl(second, 32));
    }
    for (; at + 8 < start + length; at += 8)
      sum = rotl(sum, 23) + load<u64>(at) * 0x9e3779b97f4a7c15;
    const rest = load<u64>(at) << (64 - 8 * <u64>(start + length - at));
    sum = (rotl(sum, 23) ^ rest ^ (rest >> 29)) * 0xc2b2ae3d27d4eb4f;
    return ((<u32>(sum >> 32)) & ~3) | (<u32>kind);
  }

  /** The cell that holds the bytes, or the empty one where they belong; 0 if there is neither. */
  @inline static cellFor(hash: u32, start: usize, length: u32): usize {
    for (let probe: u32 = 0; probe < MAX_PROBES; probe++) {
      const cell = CELLS + 4 * (((hash >> (32 - cellBits)) + probe) & ((1 << cellBits) - 1));
      if (load<usize>(cell) === 0) return cell;
      const entry = load<TableEntry>(cell);
      if (
        entry.hash === hash &&
        entry.length === length &&
        Bytes.areSame(entry.bytes, start, length)
      )
        return cell;
    }
    return 0;
  }

  /** The value of some bytes, or 0. There must be at least one byte. */
  @inline static get(kind: Kind, start: usize, length: u32): u32 {
    const cell = Table.cellFor(Table.hash(kind, start, length), start, length);
    return cell === 0 || load<usize>(cell) === 0 ? 0 : load<TableEntry>(cell).value;
  }

  /** For bytes that have no value yet. There must be room. */
  static set(kind: Kind, start: usize, length: u32, value: u32): void {
    if (Table.count * 3 > 1 << cellBits && cellBits < MOST_CELL_BITS) Table.spread();
    const hash = Table.hash(kind, start, length);
    const cell = Table.cellFor(hash, start, length);
    Table.count++;
    if (cell === 0) return;
    const entry = changetype<TableEntry>(entriesEnd);
    entry.value = value;
    entry.hash = hash;
    entry.length = length;
    entry.cell = cell;
    assert(entry.next <= ENTRIES_LIMIT);
    memory.copy(entry.bytes, start, length);
    store<TableEntry>(cell, entry);
    entriesEnd = entry.next;
  }

  /** For a few entries of that many bytes in all. */
  @inline static hasRoom(bytes: usize): bool {
    return Table.count < MAX_ENTRIES && entriesEnd + bytes <= ENTRIES_LIMIT;
  }

  @inline static get isHalfFull(): bool {
    return Table.count * 2 >= MAX_ENTRIES || (entriesEnd - ENTRIES) * 2 >= MEMO_BYTES;
  }

  static spread(): void {
    memory.fill(CELLS, 0, 4 << cellBits++);
    for (let at = ENTRIES; at < entriesEnd; at = changetype<TableEntry>(at).next) {
      const entry = changetype<TableEntry>(at);
      const cell = Table.cellFor(entry.hash, entry.bytes, entry.length);
      // One that finds no cell is forgotten. It may keep its old one for `clear`, which empties all.
      if (cell !== 0) store<TableEntry>((entry.cell = cell), entry);
    }
  }

  /** It takes time in proportion to the entries. */
  static clear(): void {
    for (let at = ENTRIES; at < entriesEnd; at = changetype<TableEntry>(at).next)
      store<usize>(changetype<TableEntry>(at).cell, 0);
    Table.count = 0;
    cellBits = FEWEST_CELL_BITS;
    entriesEnd = ENTRIES;
  }
}
