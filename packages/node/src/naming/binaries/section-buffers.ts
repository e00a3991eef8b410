import type { SectionDecompressors } from '@ljprof/symbolizer';
import { decompressors } from './decompressors';

/** A smaller buffer may be one that Node shares, and is not worth the trouble. */
const LARGE_BUFFER = 256 * 1024;

/**
 * The decompressed sections of one binary. The collector would keep several binaries' worth before
 * it freed any, so they are freed as soon as the binary is closed.
 */
export class SectionBuffers implements SectionDecompressors {
  private readonly buffers = new Set<ArrayBuffer>();

  zlib(packed: Uint8Array, size: number): Uint8Array {
    return this.keep(decompressors.zlib(this.keep(packed), size));
  }

  zstd(packed: Uint8Array, size: number): Uint8Array {
    return this.keep(decompressors.zstd(this.keep(packed), size));
  }

  /** A buffer that is transferred to a closed port is freed at once. */
  free(): void {
    if (this.buffers.size === 0) return;
    const { port1 } = new MessageChannel();
    port1.close();
    port1.postMessage(undefined, [...this.buffers]);
    this.buffers.clear();
  }

  private keep(bytes: Uint8Array): Uint8Array {
    if (bytes.length >= LARGE_BUFFER) this.buffers.add(bytes.buffer as ArrayBuffer);
    return bytes;
  }
}
