import { isTarHeader, printable, type Warning } from '@ljprof/base';
import { createTarDecoder, type TarHeader } from 'modern-tar';
import { ByteReader } from '../bytes/byte-reader';
import { type Chunks, drain } from '../bytes/chunks';

const BLOCK_SIZE = 512;

/** A file, folder or link in a tar archive. */
export interface Member {
  /** Its path, as the archive has it. It is data, and never a place to write to. */
  readonly name: string;
  readonly type: TarHeader['type'];
  readonly size: number;
  /** Good until the next member is asked for. In a cut archive they end before `size`. */
  readonly chunks: Chunks;
}

const isZeros = (block: Uint8Array): boolean => block.every((byte) => byte === 0);

/**
 * Reads a tar archive as it streams by. `modern-tar` parses and checks every header. By itself it
 * stops at the first damaged or zeroed one, and at the end of the first of two joined archives, so
 * this class finds the place where it can go on.
 */
export class TarReader {
  /** Where the archive is cut or damaged. Whole only after the last member. */
  readonly warnings: Warning[] = [];
  /** Whether it ended without its end mark. */
  isCut = false;
  private readonly reader: ByteReader;
  private endOfMember = 0;
  private lastName = '';
  private damagedFrom?: number;

  constructor(
    chunks: Chunks,
    private readonly source: string,
  ) {
    this.reader = new ByteReader(chunks);
  }

  async *members(): AsyncGenerator<Member, void, undefined> {
    const { reader } = this;
    while (await this.findHeader()) {
      const header = await this.readHeader();
      if (!header) continue;
      const { name, type, size } = header;
      this.lastName = name;
      this.endOfMember = reader.offset + size;
      yield { name, type, size, chunks: reader.upTo(this.endOfMember) };
    }
  }

  /** Passes the rest of a member, and any zeros: they end an archive, but `cat` may have added another. */
  private async findHeader(): Promise<boolean> {
    const { reader } = this;
    await drain(reader.upTo(Math.ceil(this.endOfMember / BLOCK_SIZE) * BLOCK_SIZE));
    let hasEndMark = false;
    for (; ; reader.take(BLOCK_SIZE)) {
      const block = (await reader.peek(BLOCK_SIZE)).subarray(0, BLOCK_SIZE);
      const isWhole = block.length === BLOCK_SIZE;
      const isHeader = isWhole && isTarHeader(block);
      if (isWhole && !isHeader) {
        if (isZeros(block)) hasEndMark = true;
        else this.damagedFrom ??= reader.offset;
        continue;
      }
      if (this.damagedFrom !== undefined) this.noteDamage(this.damagedFrom);
      else if (!isHeader && !hasEndMark) this.noteCut(reader.offset + block.length);
      return isHeader;
    }
  }

  /**
   * The library gets only a member's headers. Given its bytes too, it would need a copy of them all,
   * and would drop those that it holds when the archive turns out to be cut.
   */
  private async readHeader(): Promise<TarHeader | undefined> {
    const { reader } = this;
    const start = reader.offset;
    const { readable, writable } = createTarDecoder({ strict: true });
    const writer = writable.getWriter();
    let header: TarHeader | undefined;
    readable
      .getReader()
      .read()
      .then(
        ({ value }) => (header = value?.header),
        () => undefined,
      );
    while (!header && (await reader.peek(BLOCK_SIZE)).length >= BLOCK_SIZE) {
      try {
        await writer.write(new Uint8Array(reader.take(BLOCK_SIZE)));
      } catch {
        this.damagedFrom = start;
        break;
      }
    }
    return header;
  }

  private noteCut(offset: number): void {
    this.isCut = true;
    const place = `${this.reader.offset < this.endOfMember ? 'inside' : 'after'} ${printable(this.lastName)}`;
    const message = `the archive is cut short ${this.lastName ? place : 'before its first file'}; any later files are missing`;
    this.warnings.push({ code: 'cut', message, offset, source: this.source });
  }

  private noteDamage(offset: number): void {
    const message = `the archive is damaged at byte ${offset}; the files from there to byte ${this.reader.offset} are skipped`;
    this.warnings.push({ code: 'damaged', message, offset, source: this.source });
    this.damagedFrom = undefined;
  }
}
