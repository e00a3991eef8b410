import { createGunzip } from 'node:zlib';
import { LjprofError } from '@ljprof/base';
import { type Chunks, slices } from '@ljprof/read';
import { reasonOf, systemCode } from './system-error';

/** Deflate expands at most a thousandfold, so this also bounds what one slice leaves in memory. */
const SLICE_SIZE = 32 * 1024;
/** zlib waits for the main thread each time that it has filled this much. */
const OUTPUT_SIZE = 1024 * 1024;
/** For input that can be read only once, it is also the most that a fault can lose. */
const CAUTIOUS_OUTPUT_SIZE = 256 * 1024;
/** The checksum and the length. */
const TRAILER_SIZE = 8;

/** The end of each chunk, where a trailer may be, is a slice of its own. */
async function* inputSlices(chunks: Chunks, bytewiseFrom: number): Chunks {
  let offset = 0;
  for await (const chunk of chunks) {
    for (const slice of [
      ...slices(chunk.subarray(0, -TRAILER_SIZE), SLICE_SIZE),
      chunk.subarray(-TRAILER_SIZE),
    ]) {
      offset += slice.length;
      yield* slices(slice, offset > bytewiseFrom ? 1 : SLICE_SIZE);
    }
  }
}

/** One pass over the input. It inflates each slice on another thread while the caller decodes the one before. */
class Inflation {
  failure: unknown;
  /** Input bytes that were inflated without a fault. */
  taken = 0;
  given = 0;

  async *run(input: Chunks, chunkSize = OUTPUT_SIZE): Chunks {
    const inflater = createGunzip({ chunkSize });
    const output: Uint8Array[] = [];
    let wake = (): void => undefined;
    inflater.on('data', (piece) => {
      output.push(piece);
      this.given += piece.length;
    });
    inflater.on('error', (error) => (this.failure = error));
    const closed = new Promise<void>((resolve) => inflater.on('close', resolve)).then(() => wake());
    try {
      for await (const slice of input) {
        const ready = output.splice(0);
        const written = new Promise<void>((resolve) =>
          inflater.write(slice, (wake = () => resolve())),
        );
        yield* ready;
        if (!inflater.destroyed) await written;
        if (inflater.destroyed) break;
        this.taken += slice.length;
      }
      inflater.end();
      await closed;
      yield* output;
    } finally {
      inflater.destroy();
    }
  }
}

async function* after(skipped: number, chunks: Chunks): Chunks {
  let rest = skipped;
  for await (const chunk of chunks) {
    if (chunk.length > rest) yield chunk.subarray(rest);
    rest = Math.max(0, rest - chunk.length);
  }
}

/**
 * zlib drops the output of the call in which it finds a fault. If the input can be read again, that
 * output is had back by a second pass, which gives zlib the faulty slice a byte at a time.
 */
export async function* gunzip(chunks: Chunks, readAgain?: () => Promise<Chunks>): Chunks {
  const first = new Inflation();
  yield* first.run(inputSlices(chunks, Infinity), readAgain ? OUTPUT_SIZE : CAUTIOUS_OUTPUT_SIZE);
  if (!first.failure) return;
  if (systemCode(first.failure) === 'Z_BUF_ERROR')
    throw new LjprofError('cut', 'the gzip data is cut short');

  const again = await readAgain?.();
  if (again) yield* after(first.given, new Inflation().run(inputSlices(again, first.taken)));
  throw new LjprofError('damaged', `the gzip data is damaged (${reasonOf(first.failure)})`);
}
