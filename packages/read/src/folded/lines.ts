import { printableBytes, withRoom } from '@ljprof/base';

/** Bytes in a line. The deepest stack that LuaJIT can hold takes about a tenth of it. */
export const MAX_LINE_LENGTH = 16 * 1024 * 1024;

const LF = 0x0a;
const CR = 0x0d;
const strictUtf8 = new TextDecoder('utf-8', { fatal: true });

/** Drops a byte order mark too, which `cat` may have left at the start of any line. */
function decodeLine(bytes: Uint8Array): string {
  try {
    return strictUtf8.decode(bytes);
  } catch {
    // The stock parser passes on chunk names in whatever encoding they have.
    return printableBytes(bytes)
      .replaceAll('\\x09', '\t')
      .replace(/^\\xEF\\xBB\\xBF/, '');
  }
}

type Utf16Decoder = InstanceType<typeof TextDecoder>;

/** PowerShell's `>` writes UTF-16, with a byte order mark. */
function utf16Decoder(first: number, second: number): Utf16Decoder | undefined {
  if (first === 0xff && second === 0xfe) return new TextDecoder('utf-16le');
  return first === 0xfe && second === 0xff ? new TextDecoder('utf-16be') : undefined;
}

/** Cuts chunks of text into lines, at LF, CRLF or CR. A line past the limit is `undefined`. */
export class LineSplitter {
  private pending = new Uint8Array(1024);
  private pendingLength = 0;
  private tooLong = false;
  private afterCarriageReturn = false;
  /** The first bytes, until there are enough to tell the encoding. */
  private start: number[] | undefined = [];
  private utf16?: Utf16Decoder;

  constructor(private readonly onLine: (line: string | undefined) => void) {}

  push(chunk: Uint8Array): void {
    if (this.start !== undefined) {
      const wanted = 2 - this.start.length;
      this.start.push(...chunk.subarray(0, wanted));
      if (this.start.length < 2) return;
      const start = Uint8Array.from(this.start);
      this.start = undefined;
      this.utf16 = utf16Decoder(start[0], start[1]);
      this.push(start);
      this.push(chunk.subarray(wanted));
    } else if (this.utf16 !== undefined) {
      this.split(new TextEncoder().encode(this.utf16.decode(chunk, { stream: true })));
    } else {
      this.split(chunk);
    }
  }

  /** Passes on a last line that has no line end. */
  end(): void {
    if (this.start !== undefined) this.split(Uint8Array.from(this.start));
    if (this.pendingLength > 0) this.finishLine();
  }

  private split(bytes: Uint8Array): void {
    let lineStart = 0;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte !== LF && byte !== CR) continue;
      const endsCrLf = byte === LF && at === lineStart && this.afterCarriageReturn;
      if (!endsCrLf) {
        this.keep(bytes.subarray(lineStart, at));
        this.finishLine();
      }
      this.afterCarriageReturn = byte === CR;
      lineStart = at + 1;
    }
    if (lineStart < bytes.length) this.keep(bytes.subarray(lineStart));
  }

  private keep(bytes: Uint8Array): void {
    this.afterCarriageReturn = false;
    if (this.tooLong) return;
    const length = this.pendingLength + bytes.length;
    if (length > MAX_LINE_LENGTH) {
      this.tooLong = true;
      this.onLine(undefined);
      return;
    }
    this.pending = withRoom(this.pending, length);
    this.pending.set(bytes, this.pendingLength);
    this.pendingLength = length;
  }

  private finishLine(): void {
    if (!this.tooLong) this.onLine(decodeLine(this.pending.subarray(0, this.pendingLength)));
    this.pendingLength = 0;
    this.tooLong = false;
  }
}
