import { withRoom } from '@ljprof/base';
import { copyBytes, sameBytes } from './bytes';

const START = 0;
const LENGTH = 1;
const CAPACITY = 2;
const EXTENT_SIZE = 3;

/** A name for each slot, kept as bytes. A new name takes the old one's place where it fits. */
export class NameColumn {
  private extents = new Int32Array(64 * EXTENT_SIZE);
  private bytes = new Uint8Array(4096);
  private view = new DataView(this.bytes.buffer);
  private used = 0;

  /** Valid until the next `set`. */
  get(slot: number): Uint8Array {
    const start = this.extents[slot * EXTENT_SIZE + START];
    return this.bytes.subarray(start, start + this.extents[slot * EXTENT_SIZE + LENGTH]);
  }

  equals(slot: number, source: DataView, start: number, length: number): boolean {
    const extent = slot * EXTENT_SIZE;
    return (
      this.extents[extent + LENGTH] === length &&
      sameBytes(this.view, this.extents[extent + START], source, start, length)
    );
  }

  /** The first slot from `first`, and before `end`, that has this name; or -1. */
  indexOf(name: Uint8Array, first: number, end: number): number {
    const { extents } = this;
    const view = new DataView(name.buffer, name.byteOffset);
    for (let slot = first; slot < end; slot++) {
      if (
        extents[slot * EXTENT_SIZE + LENGTH] === name.length &&
        this.equals(slot, view, 0, name.length)
      )
        return slot;
    }
    return -1;
  }

  set(slot: number, source: DataView, start: number, length: number): void {
    const extent = slot * EXTENT_SIZE;
    if (extent >= this.extents.length) this.extents = withRoom(this.extents, extent + EXTENT_SIZE);
    const { extents } = this;
    if (length > extents[extent + CAPACITY]) {
      // Doubling bounds what a slot abandons by what it holds, however often it is renamed.
      extents[extent + CAPACITY] = Math.max(length, 2 * extents[extent + CAPACITY]);
      extents[extent + START] = this.allocate(extents[extent + CAPACITY]);
    }
    extents[extent + LENGTH] = length;
    copyBytes(source, start, this.view, extents[extent + START], length);
  }

  /** Keeps bytes that hold many names, which is quicker than copying each. Returns where they start. */
  keep(bytes: Uint8Array): number {
    const start = this.allocate(bytes.length);
    this.bytes.set(bytes, start);
    return start;
  }

  /** Names a new slot by a range of what was kept. */
  place(slot: number, start: number, length: number): void {
    const extent = slot * EXTENT_SIZE;
    if (extent >= this.extents.length) this.extents = withRoom(this.extents, 8 * extent);
    this.extents[extent + START] = start;
    this.extents[extent + LENGTH] = this.extents[extent + CAPACITY] = length;
  }

  hash(slot: number): number {
    const start = this.extents[slot * EXTENT_SIZE + START];
    const end = start + this.extents[slot * EXTENT_SIZE + LENGTH];
    let hash = 0;
    let at = start;
    for (; at + 4 <= end; at += 4)
      hash = Math.imul(hash ^ (hash >>> 15) ^ this.view.getInt32(at, true), 0x9e3779b1);
    for (; at < end; at++) hash = Math.imul(hash ^ this.bytes[at], 0x01000193) + 1;
    return hash | 0;
  }

  /** Whether a slot has the same name as a slot of another column. */
  matches(slot: number, other: NameColumn, otherSlot: number): boolean {
    const extent = otherSlot * EXTENT_SIZE;
    return this.equals(
      slot,
      other.view,
      other.extents[extent + START],
      other.extents[extent + LENGTH],
    );
  }

  copy(slot: number, other: NameColumn, otherSlot: number): void {
    const extent = otherSlot * EXTENT_SIZE;
    this.set(slot, other.view, other.extents[extent + START], other.extents[extent + LENGTH]);
  }

  /** The bytes that all names take, with their spare room. */
  get byteLength(): number {
    return this.used;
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
