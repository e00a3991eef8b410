import { fstatSync, writeSync } from 'node:fs';
import { orAbort } from '@ljprof/read';
import { writeError } from '../input/system-error';
import type { Pieces } from './pieces';

/** The part of a Node stream that writing needs. */
export interface OutputStream {
  /** Calls back when the chunk is taken, or with why it was not. */
  write(chunk: string | Uint8Array, callback: (error?: Error | null) => void): unknown;
  on(event: 'error', listener: () => void): unknown;
  off(event: 'error', listener: () => void): unknown;
}

const STANDARD_OUTPUT = 1;

/**
 * Waits for each piece to be taken, so that a slow reader slows the writer, and gives up if the stream
 * closes. `pipeline` would not do: told to leave a stream open, it does not wait for the last write.
 */
export async function writeToStream(
  pieces: Pieces,
  stream: OutputStream,
  signal?: AbortSignal,
): Promise<void> {
  const { finished } = await import('node:stream');
  const name = (stream as { fd?: number }).fd === STANDARD_OUTPUT ? '<stdout>' : '<stream>';
  const ended = new AbortController();
  const fail = (error?: unknown): void => ended.abort(writeError(error ?? 'it was closed', name));
  const stop = signal ? AbortSignal.any([signal, ended.signal]) : ended.signal;
  // A failure comes to the callback and then again as an event, which without a listener is fatal.
  stream.on('error', fail);
  const unwatch =
    'pipe' in stream
      ? finished(stream as unknown as NodeJS.WritableStream, { readable: false }, fail)
      : undefined;
  try {
    for await (const piece of pieces) {
      stop.throwIfAborted();
      const error = await orAbort(
        new Promise((resolve) => stream.write(piece, resolve)).catch((thrown) => thrown),
        stop,
      );
      if (error) fail(error);
      ended.signal.throwIfAborted();
    }
  } finally {
    unwatch?.();
    if (!stop.aborted) stream.off('error', fail);
  }
}

/** Node's own stream for a redirected output takes a short write for a whole one, as on a full disk. */
export async function writeToStandardOutput(pieces: Pieces): Promise<void> {
  if (!fstatSync(STANDARD_OUTPUT).isFile()) return writeToStream(pieces, process.stdout);
  for await (const piece of pieces) {
    const bytes = typeof piece === 'string' ? Buffer.from(piece) : piece;
    try {
      for (let at = 0; at < bytes.length;) at += writeSync(STANDARD_OUTPUT, bytes, at);
    } catch (error) {
      throw writeError(error, '<stdout>');
    }
  }
}
