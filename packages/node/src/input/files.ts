import { type FileHandle, open } from 'node:fs/promises';
import { LjprofError } from '@ljprof/base';
import { type Chunks, orAbort } from '@ljprof/read';
import { readError } from './system-error';

export const READ_SIZE = 1 << 20;

export interface StoredBytes {
  /** Their source is let go of only if a first chunk is asked for. */
  readonly chunks: Chunks;
  /** Only what can be read again knows. */
  readonly totalBytes?: number;
}

/** Reads into one buffer, on another thread, while the caller decodes the other. */
async function* fileChunks(
  file: FileHandle,
  name: string,
  isRegular: boolean,
  signal?: AbortSignal,
): Chunks {
  const buffers = [Buffer.allocUnsafeSlow(READ_SIZE), Buffer.allocUnsafeSlow(READ_SIZE)];
  const read = (buffer: Buffer): Promise<Uint8Array | LjprofError> =>
    file.read(buffer, 0, READ_SIZE, null).then(
      ({ bytesRead }) => buffer.subarray(0, bytesRead),
      (error) => readError(error, name),
    );
  let pending: Promise<Uint8Array | LjprofError> | undefined = read(buffers[0]);
  try {
    for (let turn = 1; ; turn++) {
      const chunk = await orAbort(pending, signal);
      pending = undefined;
      if (chunk instanceof LjprofError) throw chunk;
      if (chunk.length === 0) return;
      pending = read(buffers[turn % 2]);
      yield chunk;
    }
  } finally {
    // Closing waits for a read in flight, which on an idle pipe never ends.
    const closed = file.close().catch(() => undefined);
    if (isRegular || !pending) await closed;
  }
}

export async function openFileChunks(
  path: string | Buffer,
  name: string,
  signal?: AbortSignal,
): Promise<StoredBytes> {
  signal?.throwIfAborted();
  let file: FileHandle | undefined;
  try {
    file = await open(path);
    const stats = await file.stat();
    return {
      chunks: fileChunks(file, name, stats.isFile(), signal),
      totalBytes: stats.isFile() ? stats.size : undefined,
    };
  } catch (error) {
    await file?.close();
    throw readError(error, name);
  }
}
