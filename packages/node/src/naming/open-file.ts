import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { LjprofError, printable, printableBytes } from '@ljprof/base';
import type { ByteSource } from '@ljprof/symbolizer';
import { readError } from '../input/system-error';

/** A regular file, read at any offset. */
export interface OpenFile extends ByteSource {
  close(): void;
}

export function openFile(path: string | Buffer): OpenFile {
  const name = typeof path === 'string' ? printable(path) : printableBytes(path);
  let descriptor: number | undefined;
  const close = (): void => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
  const read = (into: Uint8Array, position: number): number => {
    let filled = 0;
    try {
      for (let count = 1; count > 0 && filled < into.length; filled += count) {
        count = readSync(descriptor ?? -1, into, filled, into.length - filled, position + filled);
      }
    } catch (error) {
      throw readError(error, String(path));
    }
    return filled;
  };

  try {
    // Without O_NONBLOCK, opening a named pipe waits for a writer.
    descriptor = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
  } catch (error) {
    throw readError(error, String(path));
  }
  const stats = fstatSync(descriptor);
  if (stats.isFile()) return { name, size: Math.trunc(stats.size), read, close };
  close();
  const what = stats.isDirectory() ? 'a folder' : 'a pipe or a device';
  throw new LjprofError('read-failed', `it is ${what}, not a file`, { source: name });
}
