import { promises as files } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { writeError } from '../input/system-error';
import type { Pieces } from './pieces';

const MOST_LINKS = 40;

/** A recording holds a server's code, so only its owner may read it. */
export const RECORDING_MODE = 0o600;

/** The file that a path names, through any links, even if it does not exist yet. */
async function followLinks(path: string): Promise<string> {
  for (let links = 0; links < MOST_LINKS; links++) {
    const target = await files.readlink(path).catch(() => undefined);
    if (target === undefined) break;
    path = resolve(await files.realpath(dirname(path)), target);
  }
  return path;
}

/**
 * Writes beside the file and then renames, so that there is never half a file, and a failure or an
 * abort leaves the old one as it was. A device or a pipe is written directly. Without a `mode`, a file
 * keeps the one that it had.
 */
export async function writeToFile(
  pieces: Pieces,
  path: string,
  signal?: AbortSignal,
  mode?: number,
): Promise<void> {
  const orFail = <T>(step: Promise<T>): Promise<T> =>
    step.catch((error) => Promise.reject(writeError(error, path)));
  async function writeAndClose(file: FileHandle): Promise<void> {
    try {
      for await (const piece of pieces) {
        signal?.throwIfAborted();
        await orFail(file.writeFile(piece));
      }
    } finally {
      await orFail(file.close());
    }
    signal?.throwIfAborted();
  }

  const old = await files.stat(path).catch(() => undefined);
  // /dev/stdout may lead to a file, which belongs to the shell that opened it.
  if (old && (!old.isFile() || /^\/dev\/(std|fd\/)|^\/proc\//.test(path)))
    return writeAndClose(await orFail(files.open(path, 'a')));

  const target = await orFail(followLinks(path));
  const temporary = join(
    dirname(target),
    `.ljprof-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`,
  );
  mode ??= old?.mode;
  const file = await orFail(files.open(temporary, 'wx', mode));
  try {
    await writeAndClose(file);
    if (mode !== undefined) await orFail(files.chmod(temporary, mode));
    await orFail(files.rename(temporary, target));
  } catch (error) {
    await files.rm(temporary, { force: true });
    throw error;
  }
}

export function writeRecording(archive: Pieces, path: string): Promise<void> {
  return writeToFile(archive, path, undefined, RECORDING_MODE);
}
