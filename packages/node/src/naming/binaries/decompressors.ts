import { constants, inflateSync } from 'node:zlib';
import { ZstdDecoder } from '@ljprof/read';
import type { SectionDecompressors } from '@ljprof/symbolizer';

/** DWARF shrinks by less, so one buffer usually holds it all and is not copied. */
const LIKELY_RATIO = 16;

function zlib(packed: Uint8Array, size: number): Uint8Array {
  const chunkSize = Math.max(
    constants.Z_MIN_CHUNK,
    Math.min(size + 1, packed.length * LIKELY_RATIO),
  );
  const { buffer, byteOffset, length } = inflateSync(packed, { chunkSize, maxOutputLength: size });
  return new Uint8Array(buffer, byteOffset, length);
}

function zstd(packed: Uint8Array, size: number): Uint8Array {
  const bytes = new Uint8Array(size);
  let filled = 0;
  for (const block of new ZstdDecoder().push(packed)) {
    bytes.set(block, filled);
    filled += block.length;
  }
  return bytes.subarray(0, filled);
}

export const decompressors: SectionDecompressors = { zlib, zstd };
