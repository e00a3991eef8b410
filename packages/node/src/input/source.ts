import { type FileHandle, open } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { LjprofError, printable } from '@ljprof/base';
import { type Chunks, orAbort, slices } from '@ljprof/read';
import { readError } from './system-error';

/** A file's path or URL, its bytes, or a stream of them; plain, gzip or zstd. */
export type Source = string | URL | Uint8Array | AsyncIterable<Uint8Array>;

export interface RawInput {
  readonly chunks: Chunks;
  readonly totalBytes?: number;
}

const READ_SIZE = 1 << 20;

export function pathOf(source: Source): string | undefined {
  return typeof source === 'string'
    ? source
    : source instanceof URL
      ? fileURLToPath(source)
      : undefined;
}

/** What a source is called in errors, warnings and titles. */
export function nameOf(source: Source): string {
  if (ArrayBuffer.isView(source)) return '<bytes>';
  const { path, fd } = (source ?? {}) as { path?: unknown; fd?: unknown };
  return printable(
    pathOf(source) ?? (typeof path === 'string' ? path : fd === 0 ? '<stdin>' : '<stream>'),
  );
}

export async function openSource(source: Source, signal?: AbortSignal): Promise<RawInput> {
  const path = pathOf(source);
  if (path !== undefined) return openFile(path, signal);
  if (ArrayBuffer.isView(source))
    return { chunks: bytesInTurns(source), totalBytes: source.length };
  if (Symbol.asyncIterator in Object(source))
    return { chunks: streamChunks(source as AsyncIterable<Uint8Array>, signal) };
  throw new LjprofError(
    'bad-option',
    'a source must be a path, a URL, a Uint8Array or a stream of them',
  );
}

/** Gives the event loop a turn between slices, so that a signal can abort a long read. */
async function* bytesInTurns(bytes: Uint8Array): Chunks {
  for (const slice of slices(bytes, READ_SIZE)) {
    yield slice;
    if (bytes.length > READ_SIZE) await setImmediate();
  }
}

async function openFile(path: string, signal?: AbortSignal): Promise<RawInput> {
  let file: FileHandle | undefined;
  try {
    file = await open(path);
    const stats = await file.stat();
    return {
      chunks: fileChunks(file, path, signal),
      totalBytes: stats.isFile() ? stats.size : undefined,
    };
  } catch (error) {
    await file?.close();
    throw readError(error, path);
  }
}

/** Reads into one buffer, on another thread, while the caller decodes the other. */
async function* fileChunks(file: FileHandle, path: string, signal?: AbortSignal): Chunks {
  const buffers = [Buffer.allocUnsafeSlow(READ_SIZE), Buffer.allocUnsafeSlow(READ_SIZE)];
  const read = (buffer: Buffer): Promise<Uint8Array | LjprofError> =>
    file.read(buffer, 0, READ_SIZE, null).then(
      ({ bytesRead }) => buffer.subarray(0, bytesRead),
      (error) => readError(error, path),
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
    if (!pending) await closed;
  }
}

async function* streamChunks(stream: AsyncIterable<Uint8Array>, signal?: AbortSignal): Chunks {
  const iterator = stream[Symbol.asyncIterator]();
  try {
    for (;;) {
      const next = iterator
        .next()
        .catch((error) => Promise.reject(readError(error, nameOf(stream))));
      const { done, value } = await orAbort(next, signal);
      if (done) return;
      if (!ArrayBuffer.isView(value)) {
        throw new LjprofError(
          'bad-option',
          'a stream must give bytes; do not set an encoding on it',
        );
      }
      yield* slices(value, READ_SIZE);
    }
  } finally {
    // `return` waits behind a pending `next`, so a Node stream is also told directly.
    (stream as { destroy?: () => void }).destroy?.();
    iterator.return?.().catch(() => undefined);
  }
}
