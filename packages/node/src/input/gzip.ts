import { createGunzip } from 'node:zlib';
import { LjprofError } from '@ljprof/parser';
import { reasonOf, systemCode } from '../system-error';
import { type Chunks, slices } from './chunks';

/** Deflate expands at most a thousandfold, so this also bounds what one slice leaves in memory. */
const SLICE_SIZE = 32 * 1024;
const OUTPUT_SIZE = 256 * 1024;
/** The checksum and the length. */
const TRAILER_SIZE = 8;

/**
 * zlib drops the output of the call in which it finds a fault. So that a wrong checksum costs
 * nothing, the end of each chunk, where a trailer may be, is a slice of its own.
 */
async function* inputSlices(chunks: Chunks): Chunks {
  for await (const chunk of chunks) {
    yield* slices(chunk.subarray(0, -TRAILER_SIZE), SLICE_SIZE);
    yield chunk.subarray(-TRAILER_SIZE);
  }
}

/** Inflates each slice on another thread while the caller decodes the one before. */
export async function* gunzip(chunks: Chunks): Chunks {
  const inflater = createGunzip({ chunkSize: OUTPUT_SIZE });
  const output: Uint8Array[] = [];
  let failure: unknown;
  let wake = (): void => undefined;
  inflater.on('data', (piece) => output.push(piece));
  inflater.on('error', (error) => (failure = error));
  const closed = new Promise<void>((resolve) => inflater.on('close', resolve)).then(() => wake());

  try {
    for await (const slice of inputSlices(chunks)) {
      const ready = output.splice(0);
      const written = new Promise<void>((resolve) =>
        inflater.write(slice, (wake = () => resolve())),
      );
      yield* ready;
      if (!inflater.destroyed) await written;
      if (inflater.destroyed) break;
    }
    inflater.end();
    await closed;
    yield* output;
  } finally {
    inflater.destroy();
  }
  if (systemCode(failure) === 'Z_BUF_ERROR')
    throw new LjprofError('cut', 'the gzip data is cut short');
  if (failure) throw new LjprofError('damaged', `the gzip data is damaged (${reasonOf(failure)})`);
}
