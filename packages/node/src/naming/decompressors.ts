import type { Decompressors } from '@ljprof/symbolizer/elf/debug-sections';
import { loadFzstd, loadZlib } from './late-modules';
import { withTimeLimit } from '../time-limit';

/** DWARF shrinks by less, so one buffer usually holds it all and is not copied. */
const LIKELY_RATIO = 16;
const ZSTD_MAGIC = 0xfd2fb528;
const RUN_LENGTH_BLOCK = 1;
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

/** The frame at `start`, by RFC 8878. It need not say how much it holds. */
function measureFrame(packed: Buffer, start: number): { end: number; contentSize?: number } {
  if (packed.readUInt32LE(start) !== ZSTD_MAGIC) throw new Error('not a zstd frame');
  const flags = packed[start + 4];
  const isSingleSegment = (flags >> 5) & 1;
  const sizeBytes = flags >> 6 ? 1 << (flags >> 6) : isSingleSegment;
  let at = start + 6 - isSingleSegment + [0, 1, 2, 4][flags & 3];
  const contentSize =
    sizeBytes === 0
      ? undefined
      : packed.readUIntLE(at, Math.min(sizeBytes, 6)) + (sizeBytes === 2 ? 256 : 0);
  at += sizeBytes;
  for (let isLast = 0; !isLast;) {
    const header = packed.readUIntLE(at, 3);
    isLast = header & 1;
    at += 3 + (((header >> 1) & 3) === RUN_LENGTH_BLOCK ? 1 : header >> 3);
  }
  return { end: at + (flags & 4), contentSize };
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
