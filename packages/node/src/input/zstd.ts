import { LjprofError } from '@ljprof/base';
import type { Chunks } from '@ljprof/read';
import { reasonOf } from './system-error';
import { withTimeLimit } from './time-limit';
import {
  BLOCK_HEADER_SIZE,
  blockHeader,
  CHECKSUM_SIZE,
  fieldBytes,
  FRAME_MAGIC,
  frameHeader,
} from './zstd-frame';
import { Decompress } from 'fzstd';
import xxhash, { type XXHashAPI } from 'xxhash-wasm';

/** The most that `zstd -d` accepts by default. The decoder allocates what a frame asks for. */
const MAX_WINDOW_BYTES = 2 ** 27;
const SKIPPABLE_MAGIC = 0x184d2a50;
/** A sound block takes about a millisecond. */
const BLOCK_TIME_LIMIT_MS = 2000;
/** fzstd reads no frame header until it has this many bytes. */
const LONGEST_HEADER = 18;

let hashing: Promise<XXHashAPI> | undefined;

/** Gives exact numbers of bytes from chunks. */
class ByteQueue {
  private rest: Buffer = Buffer.alloc(0);

  constructor(private readonly chunks: Chunks) {}

  async isAtEnd(): Promise<boolean> {
    while (this.rest.length === 0) {
      const { done, value } = await this.chunks.next();
      if (done) return true;
      this.rest = Buffer.from(value.buffer, value.byteOffset, value.length);
    }
    return false;
  }

  /** Passes each piece of the next `length` bytes to `use`, before its memory is used again. */
  async consume(length: number, use?: (piece: Buffer, at: number) => void): Promise<void> {
    for (let at = 0; at < length;) {
      if (await this.isAtEnd()) throw new LjprofError('cut', 'the zstd data is cut short');
      const piece = this.rest.subarray(0, length - at);
      use?.(piece, at);
      this.rest = this.rest.subarray(piece.length);
      at += piece.length;
    }
  }

  async take(length: number): Promise<Buffer> {
    const bytes = Buffer.alloc(length);
    await this.consume(length, (piece, at) => bytes.set(piece, at));
    return bytes;
  }
}

function damaged(reason: string): LjprofError {
  return new LjprofError('damaged', `the zstd data is damaged (${reason})`);
}

async function readFrameHeader(
  queue: ByteQueue,
): Promise<{ header: Buffer; hasChecksum: boolean }> {
  const [flags] = await queue.take(1);
  const fields = await queue.take(fieldBytes(flags));
  const { windowSize, hasChecksum } = frameHeader(flags, fields);
  if (windowSize > MAX_WINDOW_BYTES) {
    throw new LjprofError(
      'over-limit',
      'the zstd data needs a window of over 128 MiB; unpack it with `zstd -d --long=31`',
    );
  }
  const start = Buffer.from([0, 0, 0, 0, flags]);
  start.writeUInt32LE(FRAME_MAGIC);
  return { header: Buffer.concat([start, fields]), hasChecksum };
}

/** Feeds fzstd one block at a time, since a few bytes of input can be gigabytes of output. */
async function* decodeFrame(queue: ByteQueue, hashes: XXHashAPI): Chunks {
  const { header, hasChecksum } = await readFrameHeader(queue);
  const output: Uint8Array[] = [];
  const decoder = new Decompress((piece) => output.push(piece));
  const hash = hashes.create64();
  let unsent = [header];
  for (let isLast = false; !isLast;) {
    const start = await queue.take(BLOCK_HEADER_SIZE);
    const block = blockHeader(start, 0);
    isLast = block.isLast;
    unsent.push(start, await queue.take(block.bytes));
    // fzstd wants the checksum with the last block, though it does not check it.
    if (isLast && hasChecksum) unsent.push(Buffer.alloc(CHECKSUM_SIZE));
    const input = Buffer.concat(unsent);
    if (unsent[0] === header && input.length < LONGEST_HEADER && !isLast) continue;
    unsent = [];
    try {
      withTimeLimit(BLOCK_TIME_LIMIT_MS, () => decoder.push(input, isLast));
    } catch (error) {
      throw damaged(reasonOf(error));
    }
    if (hasChecksum) for (const piece of output) hash.update(piece);
    yield* output.splice(0);
  }
  if (!hasChecksum) return;
  const checksum = (await queue.take(CHECKSUM_SIZE)).readUInt32LE();
  if (BigInt(checksum) !== BigInt.asUintN(32, hash.digest()))
    throw damaged('its checksum is wrong');
}

export async function* unzstd(chunks: Chunks): Chunks {
  const queue = new ByteQueue(chunks);
  try {
    while (!(await queue.isAtEnd())) {
      const magic = (await queue.take(4)).readUInt32LE();
      if (magic === FRAME_MAGIC) yield* decodeFrame(queue, await (hashing ??= xxhash()));
      else if ((magic & ~0xf) === SKIPPABLE_MAGIC)
        await queue.consume((await queue.take(4)).readUInt32LE());
      else throw damaged('other data follows a frame');
    }
  } finally {
    await chunks.return();
  }
}
