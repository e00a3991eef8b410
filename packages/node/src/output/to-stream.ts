import { writeError } from '../input/system-error';
import type { Pieces } from './pieces';

/** The part of a Node stream that writing needs. */
export interface OutputStream {
  write(chunk: string | Uint8Array, callback: (error?: Error | null) => void): unknown;
  on(event: 'error', listener: () => void): unknown;
  off(event: 'error', listener: () => void): unknown;
}

/** Waits for each piece to be taken, so that a slow reader slows the writer. Leaves the stream open. */
export async function writeToStream(
  pieces: Pieces,
  stream: OutputStream,
  signal?: AbortSignal,
): Promise<void> {
  // A failure comes to the callback and then again as an event, which without a listener is fatal.
  const ignore = (): void => undefined;
  let hasFailed = false;
  stream.on('error', ignore);
  try {
    for await (const piece of pieces) {
      signal?.throwIfAborted();
      const error = await new Promise((resolve) => stream.write(piece, resolve)).catch(
        (thrown) => thrown,
      );
      hasFailed = Boolean(error);
      if (hasFailed)
        throw writeError(error, (stream as { fd?: number }).fd === 1 ? '<stdout>' : '<stream>');
    }
  } finally {
    if (!hasFailed) stream.off('error', ignore);
  }
}
