/** Bytes as they arrive. A chunk's memory may be used again once the next one is asked for. */
export type Chunks = AsyncGenerator<Uint8Array, void, undefined>;

export async function* chunksOf(pieces: Iterable<Uint8Array>): Chunks {
  yield* pieces;
}

/** Reads to the end, and keeps nothing. */
export async function drain(chunks: Chunks): Promise<void> {
  while (!(await chunks.next()).done);
}

export function* slices(bytes: Uint8Array, size: number): Iterable<Uint8Array> {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

/** Settles as `promise` does, or rejects as soon as the signal is aborted. */
export function orAbort<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
