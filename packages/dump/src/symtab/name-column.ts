import { withRoom } from '@ljprof/base';
import { copyBytes, sameBytes } from './bytes';

/** Names that lie among other bytes. */
export interface NameRanges {
  readonly bytes: Uint8Array;
  /** Counted as if `bytes` began at the column's `byteLength`. */
  readonly starts: Int32Array;
  readonly lengths: Int32Array;
}

/** A name for each slot, kept as bytes. A new name takes the old one's place where it fits. */
export class NameColumn {
  private starts = new Int32Array(64);
  private lengths = new Int32Array(64);
  private capacities = new Int32Array(64);
  private bytes = new Uint8Array(4096);
  private view = new DataView(this.bytes.buffer);
  private used = 0;

  /** Valid until the next `set`. */
  get(slot: number): Uint8Array {
    return this.bytes.subarray(this.starts[slot], this.starts[slot] + this.lengths[slot]);
  }

  equals(slot: number, source: DataView, start: number, length: number): boolean {
    return (
      this.lengths[slot] === length &&
      sameBytes(this.view, this.starts[slot], source, start, length)
    );
  }

  /** Whether each byte of a name is that character of a text, as it is in ASCII. */
  spells(slot: number, text: string): boolean {
    if (this.lengths[slot] !== text.length) return false;
    const start = this.starts[slot];
    for (let at = 0; at < text.length; at++) {
      if (this.bytes[start + at] !== text.charCodeAt(at)) return false;
    }
    return true;
  }

  /** The first slot from `first` on that has this name, or -1. The name must not be empty. */
  indexOf(name: Uint8Array, first: number): number {
    const view = new DataView(name.buffer, name.byteOffset);
    let slot = first - 1;
    do slot = this.lengths.indexOf(name.length, slot + 1);
    while (slot >= 0 && !this.equals(slot, view, 0, name.length));
    return slot;
  }

  set(slot: number, source: DataView, start: number, length: number): void {
    if (slot >= this.starts.length) this.makeRoom(slot + 1);
    if (length > this.capacities[slot]) {
      // Doubling bounds what a slot abandons by what it holds, however often it is renamed.
      this.capacities[slot] = Math.max(length, 2 * this.capacities[slot]);
      this.starts[slot] = this.allocate(this.capacities[slot]);
    }
    this.lengths[slot] = length;
    copyBytes(source, start, this.view, this.starts[slot], length);
  }

  /** Names new slots, from `first` on. Keeping what lies between the names is quicker than copying each. */
  setAll(first: number, { bytes, starts, lengths }: NameRanges): void {
    this.keep(bytes);
    this.makeRoom(first + starts.length);
    this.starts.set(starts, first);
    this.lengths.set(lengths, first);
    this.capacities.set(lengths, first);
  }

  /** The same, for slots that may repeat or have a name. */
  setEach(slots: Int32Array, { bytes, starts, lengths }: NameRanges): void {
    this.keep(bytes);
    for (let at = 0; at < slots.length; at++) {
      const slot = slots[at];
      if (slot >= this.starts.length) this.makeRoom(slot + 1);
      this.starts[slot] = starts[at];
      this.capacities[slot] = this.lengths[slot] = lengths[at];
    }
  }

  hash(slot: number): number {
    const start = this.starts[slot];
    const end = start + this.lengths[slot];
    let hash = 0;
    let at = start;
    for (; at + 4 <= end; at += 4)
      hash = Math.imul(hash ^ (hash >>> 15) ^ this.view.getInt32(at, true), 0x9e3779b1);
    for (; at < end; at++) hash = Math.imul(hash ^ this.bytes[at], 0x01000193) + 1;
    return hash | 0;
  }

  /** Whether a slot has the same name as a slot of another column. */
  matches(slot: number, other: NameColumn, otherSlot: number): boolean {
    return this.equals(slot, other.view, other.starts[otherSlot], other.lengths[otherSlot]);
  }

  copy(slot: number, other: NameColumn, otherSlot: number): void {
    this.set(slot, other.view, other.starts[otherSlot], other.lengths[otherSlot]);
  }

  /** The bytes that all names take, with their spare room. */
  get byteLength(): number {
    return this.used;
  }

  private keep(bytes: Uint8Array): void {
    const start = this.allocate(bytes.length);
    this.bytes.set(bytes, start);
  }

  private makeRoom(slots: number): void {
    this.starts = withRoom(this.starts, slots);
    this.lengths = withRoom(this.lengths, slots);
    this.capacities = withRoom(this.capacities, slots);
  }

  private allocate(length: number): number {
    const start = this.used;
    this.used += length;
    if (this.used > this.bytes.length) {
      this.bytes = withRoom(this.bytes, this.used);
      this.view = new DataView(this.bytes.buffer);
    }
    return start;
  }
}
