import { printableBytes } from '@ljprof/base';
import { checkLimit, damaged, LIMITS } from './limits';
import { pageOver, type Pages } from './pages';

/** A run of bytes, such as a section, that lies wholly within its pages. */
export interface ByteRegion {
  readonly name: string;
  readonly pages: Pages;
  readonly start: number;
  readonly size: number;
  readonly isLittleEndian: boolean;
}

const NO_PAGE = pageOver(new Uint8Array(0));
/** Ten bytes hold 64 bits, and assemblers may pad. */
const MAX_LEB_SCALE = 128 ** 16;

/** Reads numbers and strings from a region. A read outside it throws. */
export class Cursor {
  private page = NO_PAGE;
  private position: number;
  private end: number;

  constructor(
    readonly region: ByteRegion,
    offset = 0,
    endOffset = region.size,
  ) {
    if (!(offset >= 0 && endOffset <= region.size)) throw this.overrun();
    this.position = region.start + offset;
    this.end = region.start + endOffset;
  }

  /** From the start of the region. */
  get offset(): number {
    return this.position - this.region.start;
  }

  get remaining(): number {
    return this.end - this.position;
  }

  /** `offset` is from the start of the region. */
  seek(offset: number): this {
    if (!(offset >= 0)) throw this.overrun();
    this.position = this.region.start + offset;
    return this;
  }

  skip(count: number): void {
    this.position += count;
  }

  /** A cursor over the next `length` bytes, which this one skips. */
  take(length: number): Cursor {
    if (length > this.remaining) throw this.overrun();
    const part = new Cursor(this.region, this.offset, this.offset + length);
    part.page = this.page;
    this.skip(length);
    return part;
  }

  u8(): number {
    const { page, position } = this;
    const at = position - page.start;
    if (at < 0 || at >= page.length || position >= this.end) return this.u8FromNextPage();
    this.position = position + 1;
    return page.bytes[at];
  }

  i8(): number {
    return (this.u8() << 24) >> 24;
  }

  u16(): number {
    const first = this.u8();
    return this.region.isLittleEndian ? first | (this.u8() << 8) : (first << 8) | this.u8();
  }

  u32(): number {
    const { page, position } = this;
    const at = position - page.start;
    if (at >= 0 && at + 4 <= page.length && position + 4 <= this.end) {
      this.position = position + 4;
      return page.view.getUint32(at, this.region.isLittleEndian);
    }
    const first = this.u16();
    return this.region.isLittleEndian ? first + this.u16() * 0x10000 : first * 0x10000 + this.u16();
  }

  /** Of 1, 2, 3, 4 or 8 bytes. It is rounded above 2^53, which is past the end of any file. */
  uint(size: number): number {
    if (size === 4) return this.u32();
    if (size === 1) return this.u8();
    if (size === 2) return this.u16();
    if (size === 8) return this.eightBytes(false);
    const first = this.u8();
    return this.region.isLittleEndian ? first | (this.u16() << 8) : (first << 16) | this.u16();
  }

  /** Eight bytes are read as signed, so that both ends of the address space stay exact. */
  address(size: number): number {
    return size === 8 ? this.eightBytes(true) : this.u32();
  }

  uleb(): number {
    // The commonest read of all, so it makes no call for up to four bytes within the page.
    const { page, position } = this;
    const at = position - page.start;
    if (at >= 0 && at + 4 <= page.length && position + 4 <= this.end) {
      for (let size = 0, value = 0; size < 4;) {
        const byte = page.bytes[at + size];
        value |= (byte & 0x7f) << (7 * size++);
        if (byte >= 0x80) continue;
        this.position = position + size;
        return value;
      }
    }
    return this.leb(false);
  }

  sleb(): number {
    return this.leb(true);
  }

  /** The caller bounds `length`. */
  bytes(length: number): Uint8Array {
    if (length > this.remaining) throw this.overrun();
    const bytes = new Uint8Array(length);
    for (let filled = 0; filled < length;) {
      const page = this.region.pages.pageAt(this.position);
      const at = this.position - page.start;
      const count = Math.min(length - filled, page.length - at);
      bytes.set(page.bytes.subarray(at, at + count), filled);
      filled += count;
      this.position += count;
    }
    return bytes;
  }

  /** Passes a string and its terminator, and returns its length. */
  skipString(): number {
    const start = this.position;
    while (this.u8() !== 0) {
      const { page } = this;
      const zero = page.bytes.indexOf(0, this.position - page.start);
      this.position = page.start + (zero < 0 ? page.length : Math.min(zero, page.length));
      checkLimit(LIMITS.nameBytes, this.position - start);
    }
    return this.position - 1 - start;
  }

  /** A string that ends in a zero byte, as printable text. */
  string(): string {
    const start = this.position;
    const length = this.skipString();
    const at = start - this.page.start;
    if (at >= 0) return printableBytes(this.page.bytes.subarray(at, at + length));
    return printableBytes(new Cursor(this.region, start - this.region.start).bytes(length));
  }

  private eightBytes(isSigned: boolean): number {
    const first = this.u32();
    const second = this.u32();
    const low = this.region.isLittleEndian ? first : second;
    const high = this.region.isLittleEndian ? second : first;
    // A product would make even a small value a boxed float, and so every offset that follows from it.
    return high === 0 ? low : low + (isSigned ? high | 0 : high) * 2 ** 32;
  }

  private leb(isSigned: boolean): number {
    for (let value = 0, scale = 1; scale < MAX_LEB_SCALE; scale *= 128) {
      const byte = this.u8();
      if (byte < 0x80) return value + (isSigned ? (byte << 25) >> 25 : byte) * scale;
      value += (byte & 0x7f) * scale;
    }
    throw damaged(`a number in ${this.region.name} never ends`);
  }

  private u8FromNextPage(): number {
    if (!(this.position < this.end)) throw this.overrun();
    this.page = this.region.pages.pageAt(this.position);
    return this.page.bytes[this.position++ - this.page.start];
  }

  private overrun(): Error {
    return damaged(`${this.region.name} is cut short or damaged`);
  }
}
