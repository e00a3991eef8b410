import { ByteReader } from './byte-reader';
import type { Chunks } from './chunks';

export interface Peeked {
  /** As many bytes as were asked for, unless the input is shorter. */
  readonly head: Uint8Array;
  /** The whole input, with its head. */
  readonly chunks: Chunks;
}

export async function peek(chunks: Chunks, length: number): Promise<Peeked> {
  const first = await new ByteReader(chunks).peek(length);
  async function* replay(): Chunks {
    try {
      if (first.length > 0) yield first;
      yield* chunks;
    } finally {
      await chunks.return();
    }
  }
  return { head: first.subarray(0, length), chunks: replay() };
}
