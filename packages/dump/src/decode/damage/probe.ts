import type { ByteWindow } from '../window/byte-window';

/** The bytes after the last that has come could decide either way. */
export const UNDECIDED = -2;
export const UNSOUND = -1;

/** No process has an address this high, and LuaJIT allocates no block this large. */
export const ADDRESS_LIMIT = 2 ** 48;
export const SIZE_LIMIT = 2 ** 32;
const LOWEST_ADDRESS = 4096;
const LONGEST_NUMBER = 10;
const LONGEST_LINE = 2 ** 32;
/** Of a longer name, only the start is looked at. */
const NAME_SAMPLE = 256;
const LONGEST_NAME = 1 << 20;

/** Whether the start of a name has no bytes that text never has, as the headers of events are. */
export function looksLikeName(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < Math.min(end, start + NAME_SAMPLE); at++) {
    if (bytes[at] < 0x09 || (bytes[at] > 0x0d && bytes[at] < 0x1b)) return false;
  }
  return true;
}

/** Reads ahead, changing nothing, and believes only what a profiler would have written. */
export class Probe {
  position = 0;

  constructor(private readonly window: ByteWindow) {}

  get isPastEnd(): boolean {
    return this.position > this.window.end;
  }

  peek(): number {
    return this.window.bytes[this.position];
  }

  byte(): number {
    return this.window.bytes[this.position++];
  }

  /** Passes over up to `most` zeros, and counts them. */
  skipZeros(most: number): number {
    const start = this.position;
    this.position = this.window.endOfZeros(start, start + most);
    return this.position - start;
  }

  /** NaN for one that is not written in its shortest form. It is exact up to 2^53. */
  number(): number {
    let value = 0;
    for (let length = 0, scale = 1; length < LONGEST_NUMBER; length++, scale *= 128) {
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return byte === 0 && length > 0 ? NaN : value;
    }
    return NaN;
  }

  hasAddress(): boolean {
    const address = this.number();
    return address >= LOWEST_ADDRESS && address < ADDRESS_LIMIT;
  }

  hasLine(): boolean {
    return this.number() < LONGEST_LINE;
  }

  hasNativeSymbol(): boolean {
    return this.hasAddress() && this.hasName();
  }

  hasLuaSymbol(): boolean {
    return this.hasNativeSymbol() && this.hasLine();
  }

  hasTraceSymbol(): boolean {
    return this.hasLine() && this.hasAddress() && this.hasLine();
  }

  private hasName(): boolean {
    const length = this.number();
    const { bytes, end } = this.window;
    if (!(length > 0 && length <= LONGEST_NAME)) return false;
    const isName = looksLikeName(bytes, this.position, Math.min(end, this.position + length));
    if (isName) this.position += length;
    return isName;
  }
}
