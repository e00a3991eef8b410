import { createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { randomUUID } from 'node:crypto';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { printable, type Warning } from '@ljprof/base';
import { systemCode } from '../input/system-error';
import { RECORDING_MODE, writeRecording } from '../output/to-file';

const NO_ROOM = ['ENOSPC', 'EDQUOT', 'EFBIG'];

export interface Saved {
  readonly path: string;
  readonly warnings: readonly Warning[];
}

/**
 * A recording cannot be made again, so where its disk is full it goes to another, and if there is none, as much
 * is kept as fits. `archive` gives its bytes anew for each try.
 */
export async function saveRecording(
  archive: () => AsyncIterable<Uint8Array>,
  path: string,
): Promise<Saved> {
  const savedAs = (saved: string, what: string): Saved => ({
    path: saved,
    warnings: [
      { code: 'no-room', message: `its disk is full, so ${what}`, source: printable(path) },
    ],
  });
  try {
    await writeRecording(archive(), path);
    return { path, warnings: [] };
  } catch (error) {
    if (!NO_ROOM.includes(systemCode((error as Error).cause) ?? '')) throw error;
    for (const folder of [tmpdir(), homedir()]) {
      const other = join(folder, `${randomUUID().slice(0, 8)}-${basename(path)}`);
      if (
        await writeRecording(archive(), other).then(
          () => true,
          () => false,
        )
      )
        return savedAs(other, `the recording is in ${printable(other)}`);
    }
    // An older file of that name is not given up for part of a new one.
    const part = (await stat(path).catch(() => undefined)) ? `${path}.part` : path;
    await pipeline(archive(), createWriteStream(part, { mode: RECORDING_MODE })).catch(
      () => undefined,
    );
    if (!(await stat(part).catch(() => undefined))?.size) throw error;
    return savedAs(part, `only the start of the recording is kept, in ${printable(part)}`);
  }
}
