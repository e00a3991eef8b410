import { NOT_FOUND, PairIndex, withRoom } from '@ljprof/base';
import { NameColumn, type NameRanges } from './name-column';

/** What `define` returns when the address already meant that. */
export const UNCHANGED = -1;

const LOW = 0;
const HIGH = 1;
const FIRST_LINE = 2;
const IS_FORGOTTEN = 3;
const FUNCTION_SIZE = 4;

/** The Lua function at each prototype address. An address keeps its slot when it is reused. */
export class LuaFunctions {
  readonly chunks = new NameColumn();
  private readonly slots = new PairIndex();
  private functions = new Int32Array(64 * FUNCTION_SIZE);

  get size(): number {
    return this.slots.size;
  }

  /** The address's slot, or `NOT_FOUND`. */
  find(low: number, high: number): number {
    const slot = this.slots.find(low, high);
    return slot === NOT_FOUND || this.functions[slot * FUNCTION_SIZE + IS_FORGOTTEN]
      ? NOT_FOUND
      : slot;
  }

  /** The address means nothing until it is defined again. */
  forget(slot: number): void {
    this.functions[slot * FUNCTION_SIZE + IS_FORGOTTEN] = 1;
  }

  lowOf(slot: number): number {
    return this.functions[slot * FUNCTION_SIZE + LOW];
  }

  highOf(slot: number): number {
    return this.functions[slot * FUNCTION_SIZE + HIGH];
  }

  firstLine(slot: number): number {
    return this.functions[slot * FUNCTION_SIZE + FIRST_LINE];
  }

  /** As `define` for each, in the leading table. */
  defineAll(low: Int32Array, high: Int32Array, firstLines: Int32Array, names: NameRanges): void {
    const slots = new Int32Array(low.length);
    const functions = withRoom(this.functions, (this.size + low.length) * FUNCTION_SIZE);
    for (let index = 0; index < low.length; index++) {
      const at = (slots[index] = this.slots.intern(low[index], high[index])) * FUNCTION_SIZE;
      functions[at + LOW] = low[index];
      functions[at + HIGH] = high[index];
      functions[at + FIRST_LINE] = firstLines[index];
    }
    this.functions = functions;
    this.chunks.setEach(slots, names);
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
    const at = slot * FUNCTION_SIZE;
    if (slot === known) {
      this.functions = withRoom(this.functions, at + FUNCTION_SIZE);
      this.functions[at + LOW] = low;
      this.functions[at + HIGH] = high;
    } else if (
      !this.functions[at + IS_FORGOTTEN] &&
      this.firstLine(slot) === firstLine &&
      this.chunks.equals(slot, source, start, length)
    ) {
      return UNCHANGED;
    }
    this.functions[at + IS_FORGOTTEN] = 0;
    this.functions[at + FIRST_LINE] = firstLine;
    this.chunks.set(slot, source, start, length);
    return slot;
  }
}
