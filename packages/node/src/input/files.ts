import { close, closeSync, fstatSync, open, read, readSync } from 'node:fs';
import { promisify } from 'node:util';
import { LjprofError } from '@ljprof/base';
import { type Chunks, orAbort } from '@ljprof/read';
import { readError } from './system-error';

export const READ_SIZE = 1 << 20;
/** What one blocking read brings stays in the processor's second cache until it is decoded. */
const BLOCKING_READ_SIZE = 1 << 17;
const READS_IN_A_TURN = 32;

export interface FileOptions {
  readonly signal?: AbortSignal;
  /** A command has its thread to itself, so it blocks on a regular file, which is quicker. */
  readonly isCommand?: boolean;
}

export const nextTurn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

export interface StoredBytes {
  /** Their source is let go of only if a first chunk is asked for. */
  readonly chunks: Chunks;
  /** Only what can be read again knows. */
  readonly totalBytes?: number;
}

/** Reads into one buffer, on another thread, while the caller decodes the other. */
async function* fileChunks(
  file: number,
  name: string,
  isRegular: boolean,
  signal?: AbortSignal,
): Chunks {
  const buffers = [Buffer.allocUnsafeSlow(READ_SIZE), Buffer.allocUnsafeSlow(READ_SIZE)];
  const fill = (buffer: Buffer): Promise<Uint8Array | LjprofError> =>
    promisify(read)(file, buffer, 0, READ_SIZE, null).then(
      ({ bytesRead }) => buffer.subarray(0, bytesRead),
      (error) => readError(error, name),
    );
  let pending: Promise<Uint8Array | LjprofError> | undefined = fill(buffers[0]);
  try {
    for (let turn = 1; ; turn++) {
      const chunk = await orAbort(pending, signal);
      pending = undefined;
      if (chunk instanceof LjprofError) throw chunk;
      if (chunk.length === 0) return;
      pending = fill(buffers[turn % 2]);
      yield chunk;
    }
  } finally {
    // Closing waits for a read in flight, which on an idle pipe never ends.
    const closed = Promise.resolve(pending)
      .then(() => promisify(close)(file))
      .catch(() => undefined);
    if (isRegular || !pending) await closed;
  }
}

async function* blockingChunks(file: number, name: string): Chunks {
  const buffer = new Uint8Array(BLOCKING_READ_SIZE);
  function fill(): number {
    try {
      return readSync(file, buffer, 0, buffer.length, null);
    } catch (error) {
      throw readError(error, name);
    }
  }
  try {
    for (let length = fill(), reads = 1; length > 0; length = fill(), reads++) {
      yield buffer.subarray(0, length);
      if (reads % READS_IN_A_TURN === 0) await nextTurn();
    }
  } finally {
    closeSync(file);
  }
}

export async function openFileChunks(
  path: string | Buffer,
  name: string,
  { signal, isCommand }: FileOptions,
): Promise<StoredBytes> {
  signal?.throwIfAborted();
  let file: number | undefined;
  try {
    file = await promisify(open)(path, 'r');
    const stats = fstatSync(file);
    if (!stats.isFile()) return { chunks: fileChunks(file, name, false, signal) };
    const chunks = isCommand ? blockingChunks(file, name) : fileChunks(file, name, true, signal);
    return { chunks, totalBytes: stats.size };
  } catch (error) {
    if (file !== undefined) closeSync(file);
    throw readError(error, name);
  }
}
