import { MOST_LINE_LENGTH, MOST_SOURCE_BYTES, unescapeBytes, unescapeText } from '@ljprof/read';

const SOURCE_LINE = /^source (\S+) (.*)\n/gm;

/**
 * Takes the `source` lines out of a stream of samples. The sampler sends each Lua file whole, and a
 * recording keeps only what `fetchSources` leaves of it.
 */
export class SourceLines {
  private readonly texts = new Map<string, Uint8Array>();
  private room = MOST_SOURCE_BYTES;
  private unfinished = '';

  /** Gives the whole lines that have come, less the sources. */
  pass(piece: Uint8Array): Uint8Array {
    const text = this.unfinished + Buffer.from(piece).toString('latin1');
    const end = text.lastIndexOf('\n') + 1;
    this.unfinished = text.slice(end, end + MOST_LINE_LENGTH);
    const rest = text.slice(0, end).replace(SOURCE_LINE, (_, file: string, escaped: string) => {
      const bytes = unescapeBytes(escaped);
      if ((this.room -= bytes.length) >= 0) this.texts.set(unescapeText(file), bytes);
      return '';
    });
    return Buffer.from(rest, 'latin1');
  }

  /** The text of a `Frame.file`; empty if none has come. */
  source(file: string): Promise<Uint8Array> {
    return Promise.resolve(this.texts.get(file) ?? new Uint8Array());
  }
}
