import { MAX_NUMBER_BYTES } from '../limits';
import { Kernel } from './kernel';

/** Zeros kept after the input, so that a decoder can read an event first and check its end after. */
const PADDING = 128;
const BLANKS = [0x0a, 0x0d, 0x20];
const MOST_BLANKS = 16;
const CONTINUATION_BITS = 0x80808080 | 0;

/** Bytes that make no sense where they stand. The decoder turns it into an error or a warning. */
export class Fault extends Error {
  constructor(
    message: string,
    readonly code: 'damaged' | 'over-limit' = 'damaged',
  ) {
    super(message);
  }
}

/** The profiler itself went wrong, and wrote no event after it. */
export class FinalFault extends Fault {}

export function longNumberFault(): Fault {
  return new Fault('a number is longer than 64 bits', 'over-limit');
}

export function headerFault(header: number): Fault {
  return new Fault(`${hexByte(header)} is not the header of an event`);
}

/** The 28 bits that four bytes of a ULEB128 number hold. */
function payloadOf(word: number): number {
  return (
    (word & 0x7f) | ((word >> 1) & 0x3f80) | ((word >> 2) & 0x1fc000) | ((word >> 3) & 0xfe00000)
  );
}

/** The input that is not decoded yet, and a position in it. */
export class ByteWindow {
  /** The bytes lie in its memory. */
  readonly kernel = Kernel.acquire();
  bytes = this.kernel.window;
  view = this.kernel.windowView;
  position = 0;
  /** Where the event that is being read starts. Decoding resumes here if the event is not whole. */
  eventStart = 0;
  /** The end of what may be decoded now. Reads may pass it, and what they return is then void. */
  end = 0;
  /** Whether the recording has no bytes after `end`. */
  isLast = false;
  /** The end of what has arrived. */
  filled = 0;
  /** The offset in the input of `bytes[0]`. */
  origin = 0;
  /** The high half of the last number that `readAddress` read. */
  high = 0;

  get isPastEnd(): boolean {
    return this.position > this.end;
  }

  /** Whether nothing has come after a position but the line end that an editor or a shell may add. */
  isBlankAfter(position: number): boolean {
    if (this.end - position > MOST_BLANKS) return false;
    return this.bytes.subarray(position + 1, this.end).every((byte) => BLANKS.includes(byte));
  }

  /** Whether only the bytes to come can tell if the recording ends at a position. */
  mayBeLastByte(position: number): boolean {
    return !this.isLast && this.isBlankAfter(position);
  }

  /** Drops what is before `position`, and adds a chunk. */
  append(chunk: Uint8Array): void {
    const kept = this.filled - this.position;
    const needed = kept + chunk.length + PADDING;
    if (needed > this.bytes.length) {
      this.kernel.growWindow(2 ** Math.ceil(Math.log2(needed)));
      this.bytes = this.kernel.window;
      this.view = this.kernel.windowView;
    }
    if (this.position > 0) this.bytes.copyWithin(0, this.position, this.filled);
    this.bytes.set(chunk, kept);
    this.origin += this.position;
    this.position = 0;
    this.filled = kept + chunk.length;
    this.bytes.fill(0, this.filled, this.filled + PADDING);
  }

  readByte(): number {
    return this.bytes[this.position++];
  }

  /** A number of up to 64 bits: returns its low half, and leaves its high half in `high`. */
  readAddress(): number {
    const first = this.view.getInt32(this.position, true);
    const second = this.view.getInt32(this.position + 4, true);
    const endMarks = ~second & CONTINUATION_BITS;
    // Nearly every address takes five to eight bytes, and those are decoded without a loop.
    if ((first & CONTINUATION_BITS) !== CONTINUATION_BITS || endMarks === 0)
      return this.readAnyNumber();
    const usedBits = endMarks ^ (endMarks - 1);
    const upper = payloadOf(second & usedBits);
    this.position += 8 - (Math.clz32(usedBits) >> 3);
    this.high = upper >> 4;
    return payloadOf(first) | (upper << 28);
  }

  /** A line, a trace number or a builtin's id. LuaJIT's are 32-bit, so the rest is dropped. */
  readInteger(): number {
    const first = this.bytes[this.position];
    if (first < 0x80) {
      this.position += 1;
      return first;
    }
    const second = this.bytes[this.position + 1];
    if (second >= 0x80) return this.readAnyNumber();
    this.position += 2;
    return (first & 0x7f) | (second << 7);
  }

  /** A count of bytes, exact up to 2^53. */
  readSize(): number {
    const first = this.bytes[this.position];
    if (first < 0x80) {
      this.position += 1;
      return first;
    }
    const low = this.readAnyNumber();
    return (low >>> 0) + (this.high >>> 0) * 2 ** 32;
  }

  private readAnyNumber(): number {
    let low = 0;
    let high = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.readByte();
      if (shift === 7 * (MAX_NUMBER_BYTES - 1) && byte > 1) {
        throw longNumberFault();
      }
      const bits = byte & 0x7f;
      if (shift < 32) low |= bits << shift;
      if (shift >= 28) high |= shift === 28 ? bits >> 4 : bits << (shift - 32);
      if (byte < 0x80) break;
    }
    this.high = high;
    return low;
  }
}

/** `0x2a`, for a message. */
export function hexByte(byte: number): string {
  return `0x${byte.toString(16).padStart(2, '0')}`;
}
