/** Bytes as they arrive. A chunk's memory may be used again once the next one is asked for. */
export type Chunks = AsyncGenerator<Uint8Array, void, undefined>;

export interface Peeked {
  /** At least the length that was asked for, unless the input is shorter. */
  readonly head: Uint8Array;
  /** The whole input, with its head. */
  readonly chunks: Chunks;
}

export async function peek(chunks: Chunks, length: number): Promise<Peeked> {
  const parts: Uint8Array[] = [];
  for (let total = 0; total < length;) {
    const { done, value } = await chunks.next();
    if (done) break;
    total += value.length;
    parts.push(total < length ? Uint8Array.from(value) : value);
  }
  const head =
    parts.length === 1
      ? parts[0]
      : new Uint8Array(await new Blob(parts as Uint8Array<ArrayBuffer>[]).arrayBuffer());

  async function* replay(): Chunks {
    try {
      yield head;
      yield* chunks;
    } finally {
      await chunks.return();
    }
  }
  return { head, chunks: replay() };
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
