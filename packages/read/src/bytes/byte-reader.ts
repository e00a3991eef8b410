import { concat } from '@ljprof/base';
import type { Chunks } from './chunks';

/** Takes exact numbers of bytes from chunks. What it gives is good until its next call. */
export class ByteReader {
  /** How many bytes have been taken. */
  offset = 0;
  private rest: Uint8Array = new Uint8Array(0);

  constructor(private readonly chunks: Chunks) {}

  /** The next bytes, left in place: at least `length` of them, unless the input ends first. */
  async peek(length = 1): Promise<Uint8Array> {
    const earlier: Uint8Array[] = [];
    for (let total = this.rest.length; total < length; total += this.rest.length) {
      if (this.rest.length > 0) earlier.push(new Uint8Array(this.rest));
      const { done, value } = await this.chunks.next();
      this.rest = done ? new Uint8Array(0) : value;
      if (done) break;
    }
    if (earlier.length > 0) this.rest = concat([...earlier, this.rest]);
    return this.rest;
  }

  /** Up to `length` of the bytes that `peek` gave. */
  take(length: number): Uint8Array {
    const taken = this.rest.subarray(0, length);
    this.rest = this.rest.subarray(taken.length);
    this.offset += taken.length;
    return taken;
  }

  /** The bytes from here to an offset, or to the end of the input. */
  async *upTo(end: number): Chunks {
    while (this.offset < end && (await this.peek()).length > 0) yield this.take(end - this.offset);
  }

  async close(): Promise<void> {
    await this.chunks.return();
  }
}
