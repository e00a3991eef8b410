import type { Chunks } from '../bytes/chunks';
import type { Compression } from './faults';

export type { Compression };

/** Gives every byte that can be had, and then throws an `LjprofError` if the data is cut or damaged. */
export type Decompressor = (packed: Chunks) => Chunks;

export type Decompressors = Readonly<Record<Compression, Decompressor>>;

/** These run anywhere, on the caller's thread. Each is loaded by the first input that needs it. */
export const PORTABLE_DECOMPRESSORS: Decompressors = {
  async *gzip(packed) {
    yield* (await import('./gunzip')).gunzip(packed);
  },
  async *zstd(packed) {
    yield* (await import('./unzstd')).unzstd(packed);
  },
};
