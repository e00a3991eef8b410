import type { Decompressors } from '@ljprof/symbolizer';
import { withTimeLimit } from '../../input/time-limit';
import {
  BLOCK_HEADER_SIZE,
  blockHeader,
  CHECKSUM_SIZE,
  fieldBytes,
  FRAME_MAGIC,
  frameHeader,
} from '../../input/zstd-frame';
import { loadFzstd, loadZlib } from './late-modules';

/** DWARF shrinks by less, so one buffer usually holds it all and is not copied. */
const LIKELY_RATIO = 16;
const LEAST_MILLISECONDS = 2000;
const SLOWEST_BYTES_A_MILLISECOND = 1000;

function zlib(packed: Uint8Array, size: number): Uint8Array {
  const { constants, inflateSync } = loadZlib();
  const chunkSize = Math.max(
    constants.Z_MIN_CHUNK,
    Math.min(size + 1, packed.length * LIKELY_RATIO),
  );
  const { buffer, byteOffset, length } = inflateSync(packed, { chunkSize, maxOutputLength: size });
  return new Uint8Array(buffer, byteOffset, length);
}

function measureFrame(packed: Buffer, start: number): { end: number; contentSize?: number } {
  if (packed.readUInt32LE(start) !== FRAME_MAGIC) throw new Error('not a zstd frame');
  const flags = packed[start + 4];
  let at = start + 5 + fieldBytes(flags);
  const { contentSize, hasChecksum } = frameHeader(flags, packed.subarray(start + 5, at));
  for (let isLast = false; !isLast;) {
    const block = blockHeader(packed, at);
    isLast = block.isLast;
    at += BLOCK_HEADER_SIZE + block.bytes;
  }
  return { end: at + (hasChecksum ? CHECKSUM_SIZE : 0), contentSize };
}

/**
 * Linkers that compress in parallel write several frames. fzstd takes them one at a time here, into
 * our buffer, because otherwise it allocates whatever a frame's header asks for.
 */
function zstd(packed: Uint8Array, size: number): Uint8Array {
  const { decompress } = loadFzstd();
  const frames = Buffer.from(packed.buffer, packed.byteOffset, packed.length);
  const bytes = new Uint8Array(size);
  let filled = 0;
  for (let start = 0; start < packed.length;) {
    const { end, contentSize = size - filled } = measureFrame(frames, start);
    if (filled + contentSize > size) throw new Error('the frames hold more than the section');
    decompress(packed.subarray(start, end), bytes.subarray(filled, (filled += contentSize)));
    start = end;
  }
  return bytes.subarray(0, filled);
}

export const decompressors: Decompressors = {
  zlib,
  zstd: (packed, size) =>
    withTimeLimit(LEAST_MILLISECONDS + size / SLOWEST_BYTES_A_MILLISECOND, () =>
      zstd(packed, size),
    ),
};
