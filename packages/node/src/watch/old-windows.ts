// Deletes the files of windows once they are old.

import { lstat, open, opendir, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { constants, gunzipSync } from 'node:zlib';
import { systemCode } from '../input/system-error';
import { parseWindowName } from './window-names';

const HEAD_BYTES = 1024;

/** Anybody can give a file a window's name, but only `watch` puts this at the top of the manifest. */
async function isWindow(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer, bytesRead } = await file
    .read(Buffer.alloc(HEAD_BYTES))
    .finally(() => file.close());
  try {
    const head = gunzipSync(buffer.subarray(0, bytesRead), { finishFlush: constants.Z_SYNC_FLUSH });
    return /"format": "ljprof",\s+"version": \d+,\s+"isWindow": true/.test(head.toString('latin1'));
  } catch {
    return false;
  }
}

/**
 * Deletes the windows of these servers that ended before `time`. The name has the server's clock and the file this
 * machine's, and both must agree. One file that cannot be deleted does not save the others.
 */
export async function deleteWindowsBefore(
  time: number,
  folder: string,
  stems: readonly string[],
): Promise<void> {
  let failure: unknown;
  for await (const { name } of await opendir(folder, { bufferSize: 512 })) {
    const window = parseWindowName(name);
    if (!window || window.start >= time || !stems.includes(window.stem)) continue;
    const path = join(folder, name);
    try {
      const stats = await lstat(path);
      if (stats.isFile() && stats.mtimeMs < time && (await isWindow(path))) await unlink(path);
    } catch (error) {
      if (systemCode(error) !== 'ENOENT') failure ??= error;
    }
  }
  if (failure) throw failure;
}
