import { withRoom } from './growing';
import { NameColumn } from './name-column';
import { PairIndex } from './pair-index';

/** What `define` returns when the address already meant that. */
export const UNCHANGED = -1;

/** The Lua function at each prototype address. An address keeps its slot when it is reused. */
export class LuaFunctions {
  readonly chunks = new NameColumn();
  private readonly slots = new PairIndex();
  private firstLines = new Int32Array(64);

  get size(): number {
    return this.slots.size;
  }

  /** The address's slot, or `NOT_FOUND`. */
  find(low: number, high: number): number {
    return this.slots.find(low, high);
  }

  firstLine(slot: number): number {
    return this.firstLines[slot];
  }

  /** The chunk name is a range of `source`. Returns the slot whose meaning changed. */
  define(
    low: number,
    high: number,
    source: DataView,
    start: number,
    length: number,
    firstLine: number,
  ): number {
    const known = this.slots.size;
    const slot = this.slots.intern(low, high);
    if (
      slot < known &&
      this.firstLines[slot] === firstLine &&
      this.chunks.equals(slot, source, start, length)
    ) {
      return UNCHANGED;
    }
    this.firstLines = withRoom(this.firstLines, slot + 1);
    this.firstLines[slot] = firstLine;
    this.chunks.set(slot, source, start, length);
    return slot;
  }
}
