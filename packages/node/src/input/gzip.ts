import { createGunzip } from 'node:zlib';
import { type Chunks, cutData, slices } from '@ljprof/read';
import { systemCode } from './system-error';

/** Deflate expands at most a thousandfold, so this also bounds what one slice leaves in memory. */
const SLICE_SIZE = 32 * 1024;
/** zlib waits for the main thread each time that it has filled this much. */
const OUTPUT_SIZE = 1024 * 1024;

/** Inflates each slice on another thread while the caller decodes the one before. Damage is thrown as zlib's own error. */
export async function* gunzipNatively(packed: Chunks): Chunks {
  const inflater = createGunzip({ chunkSize: OUTPUT_SIZE });
  const output: Uint8Array[] = [];
  let failure: unknown;
  let wake = (): void => undefined;
  inflater.on('data', (piece) => output.push(piece));
  inflater.on('error', (error) => (failure = error));
  const closed = new Promise<void>((resolve) => inflater.on('close', resolve)).then(() => wake());
  try {
    for await (const chunk of packed) {
      for (const slice of slices(chunk, SLICE_SIZE)) {
        if (inflater.destroyed) break;
        const ready = output.splice(0);
        const written = new Promise<void>((resolve) =>
          inflater.write(slice, (wake = () => resolve())),
        );
        yield* ready;
        if (!inflater.destroyed) await written;
      }
      if (inflater.destroyed) break;
    }
    inflater.end();
    await closed;
    yield* output;
  } finally {
    inflater.destroy();
  }
  if (failure) throw systemCode(failure) === 'Z_BUF_ERROR' ? cutData('gzip') : failure;
}
