import { LjprofError } from '@ljprof/base';
import { type Chunks, orAbort, slices } from '@ljprof/read';
import { READ_SIZE } from './files';
import { readError } from './system-error';

/** What a stream of Node's or of the web may have, besides an iterator. */
type Stream = AsyncIterable<Uint8Array> &
  Partial<Pick<ReadableStream<Uint8Array>, 'getReader' | 'cancel' | 'locked'>> & {
    on?(event: 'error', listener: () => void): unknown;
    destroy?(): void;
  };

const ignore = (): void => undefined;

/**
 * Keeps a stream's failure for its turn to be read: without a listener it would end the process.
 * Returns what closes the stream, should that turn never come.
 */
export function holdStream(source: unknown): () => void {
  const stream = Object(source) as Stream;
  stream.on?.('error', ignore);
  return () => {
    stream.destroy?.();
    if (stream.locked === false) stream.cancel?.().catch(ignore);
  };
}

/** An iterator's `return` waits behind a pending `next`, so a stream is told to stop directly. */
function cursorOf(stream: Stream): {
  next(): Promise<{ done?: boolean; value?: unknown }>;
  stop(): void;
} {
  const reader = stream.getReader?.() as ReadableStreamDefaultReader<Uint8Array> | undefined;
  if (reader) return { next: () => reader.read(), stop: () => void reader.cancel().catch(ignore) };
  const iterator = stream[Symbol.asyncIterator]();
  return {
    next: () => iterator.next(),
    stop() {
      stream.destroy?.();
      iterator.return?.().catch(ignore);
    },
  };
}

export async function* streamChunks(stream: Stream, name: string, signal?: AbortSignal): Chunks {
  const cursor = cursorOf(stream);
  try {
    for (;;) {
      const next = cursor.next().catch((error) => Promise.reject(readError(error, name)));
      const { done, value } = await orAbort(next, signal);
      if (done) return;
      if (!ArrayBuffer.isView(value)) {
        const message = 'a stream must give bytes; do not set an encoding on it';
        throw new LjprofError('bad-option', message);
      }
      yield* slices(value as Uint8Array, READ_SIZE);
    }
  } finally {
    cursor.stop();
  }
}
