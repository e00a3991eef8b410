import { concat, printableBytes } from '@ljprof/base';

/** Bytes in a line. The deepest stack that LuaJIT can hold takes about a tenth of it. */
export const MAX_LINE_LENGTH = 16 * 1024 * 1024;

const LF = 0x0a;
const CR = 0x0d;
const utf8 = new TextDecoder();

/**
 * The stock parser passes on chunk names in whatever encoding they have, and escapes keep those apart.
 * A byte order mark, which `cat` may leave at the start of any line, is dropped.
 */
function textOf(line: Uint8Array): string {
  const text = utf8.decode(line);
  if (!text.includes('\ufffd')) return text;
  return printableBytes(line)
    .replaceAll('\\x09', '\t')
    .replace(/^\\xEF\\xBB\\xBF/, '');
}

/** Cuts chunks of bytes into lines, at LF, CRLF or CR. A line past the limit is `undefined`. */
export class LineSplitter {
  private pieces: Uint8Array[] = [];
  private length = 0;
  private lastByte = 0;

  constructor(private readonly onLine: (line: string | undefined) => void) {}

  push(chunk: Uint8Array): void {
    let start = 0;
    for (let at = 0; at < chunk.length; this.lastByte = chunk[at++]) {
      if (chunk[at] !== LF && chunk[at] !== CR) continue;
      if (chunk[at] === CR || this.lastByte !== CR) this.finishLine(chunk.subarray(start, at));
      start = at + 1;
    }
    this.length += chunk.length - start;
    // A copy, since the chunk's memory may be used again.
    if (this.length <= MAX_LINE_LENGTH) this.pieces.push(new Uint8Array(chunk.subarray(start)));
  }

  /** Passes on a last line that has no line end. */
  end(): void {
    if (this.length > 0) this.finishLine(new Uint8Array(0));
  }

  private finishLine(rest: Uint8Array): void {
    const isTooLong = this.length + rest.length > MAX_LINE_LENGTH;
    const line = this.length === 0 || isTooLong ? rest : concat([...this.pieces, rest]);
    this.pieces = [];
    this.length = 0;
    this.onLine(isTooLong ? undefined : textOf(line));
  }
}
