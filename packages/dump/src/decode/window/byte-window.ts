import { MAX_NUMBER_BYTES } from '../limits';
import { Kernel } from './kernel';

/** Zeros kept after the input, so that a decoder can read an event first and check its end after. */
const PADDING = 128;
const BLANKS = [0x0a, 0x0d, 0x20];
const MOST_BLANKS = 16;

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
  /** The high half of the last number that was read. */
  high = 0;

  get isPastEnd(): boolean {
    return this.position > this.end;
  }

  /** A profiler's symbol table alone is longer than this. A shorter dump is made by hand, and may hold anything. */
  get isInRealDump(): boolean {
    return this.origin + this.position > 4096;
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

  /** The first position from `from` on that has no 0, but at most `limit` or the window's end. */
  endOfZeros(from: number, limit = this.end): number {
    const end = Math.min(limit, this.end);
    let at = from;
    while (at + 4 <= end && this.view.getInt32(at) === 0) at += 4;
    while (at < end && this.bytes[at] === 0) at++;
    return at;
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

  /** A count of bytes, exact up to 2^53. */
  readSize(): number {
    const low = this.readNumber();
    return (low >>> 0) + (this.high >>> 0) * 2 ** 32;
  }

  /** A ULEB128 number of up to 64 bits: returns its low half, and leaves its high half in `high`. */
  readNumber(): number {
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
