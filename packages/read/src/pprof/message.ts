// The protocol buffer of a pprof file: https://github.com/google/pprof/blob/main/proto/profile.proto
import { concat, formatBytes, formatCount, LjprofError } from '@ljprof/base';
import { Profile as Message, Sample } from 'pprof-format';
import type { Chunks } from '../bytes/chunks';

const MIB = 2 ** 20;
const MOST_BYTES = 256 * MIB;
/** The library makes an object of every field, so all but the samples get less room. */
const MOST_TABLE_BYTES = 32 * MIB;
const MOST_TABLE_ENTRIES = 1_000_000;
const MOST_SAMPLE_BYTES = MIB;
const MOST_SAMPLES = 2_000_000;

const SAMPLE_FIELD = 2;
const WIRE = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 };

export type Id = number | bigint;

/** A decoded pprof file, and the errors that are about it. */
export class PprofMessage {
  /** All but the samples. */
  readonly tables: Message;
  /** The start and the end of each sample. */
  private readonly sampleBounds: number[] = [];
  private at = 0;

  static async read(chunks: Chunks, source: string): Promise<PprofMessage> {
    const parts: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of chunks) {
      parts.push(new Uint8Array(chunk));
      if ((size += chunk.length) > MOST_BYTES) break;
    }
    return new PprofMessage(concat(parts), source);
  }

  constructor(
    private readonly bytes: Uint8Array,
    readonly source: string,
  ) {
    this.limit(bytes.length, MOST_BYTES, 'in all', formatBytes);
    const others: Uint8Array[] = [];
    let otherBytes = 0;
    // The library takes a message that is cut short for a whole one, so its outer fields are walked here.
    while (this.at < bytes.length) {
      const start = this.at;
      const tag = this.varint();
      const length = this.lengthAfter(tag % 8);
      if ((this.at += length) > bytes.length) throw this.cut();
      if (tag === SAMPLE_FIELD * 8 + WIRE.bytes) {
        this.limit(length, MOST_SAMPLE_BYTES, 'in one sample', formatBytes);
        this.limit(this.sampleBounds.push(this.at - length, this.at) / 2, MOST_SAMPLES, 'samples');
      } else {
        this.limit(
          others.push(bytes.subarray(start, this.at)),
          MOST_TABLE_ENTRIES,
          'functions, locations and strings',
        );
        this.limit(
          (otherBytes += this.at - start),
          MOST_TABLE_BYTES,
          'of functions, locations and strings',
          formatBytes,
        );
      }
    }
    this.tables = this.decoded(() => Message.decode(concat(others)));
  }

  *samples(): Iterable<Sample> {
    const { bytes, sampleBounds: bounds } = this;
    for (let at = 0; at < bounds.length; at += 2)
      yield this.decoded(() => Sample.decode(bytes.subarray(bounds[at], bounds[at + 1])));
  }

  /** A string of the table, as the file has it. */
  text(index: Id): string {
    return this.tables.stringTable.strings[Number(index)] ?? (index ? this.missing('string') : '');
  }

  missing(what: string): never {
    throw this.damaged(`it refers to a ${what} that it lacks, so it may be cut short`);
  }

  damaged(cause: string): LjprofError {
    return new LjprofError('damaged', `this pprof profile cannot be read: ${cause}`, {
      source: this.source,
    });
  }

  limit(count: number, most: number, what: string, format = formatCount): void {
    if (count <= most) return;
    const message = `this pprof profile is past the limit of ${format(most)} ${what}`;
    throw new LjprofError('over-limit', message, { source: this.source });
  }

  private cut(): LjprofError {
    const message = 'this pprof profile is cut short, and its names are at its end; copy it again';
    return new LjprofError('cut', message, { source: this.source, offset: this.bytes.length });
  }

  private decoded<Result>(decode: () => Result): Result {
    try {
      return decode();
    } catch {
      throw this.damaged('one of its records is damaged');
    }
  }

  private lengthAfter(wireType: number): number {
    if (wireType === WIRE.bytes) return this.varint();
    if (wireType === WIRE.fixed64) return 8;
    if (wireType === WIRE.fixed32) return 4;
    if (wireType !== WIRE.varint) throw this.damaged(`it is damaged at byte ${this.at - 1}`);
    this.varint();
    return 0;
  }

  private varint(): number {
    for (let value = 0, scale = 1; scale < 2 ** 70; scale *= 128) {
      if (this.at >= this.bytes.length) throw this.cut();
      const byte = this.bytes[this.at++];
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
    throw this.damaged(`it is damaged at byte ${this.at - 1}`);
  }
}
