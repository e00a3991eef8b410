import { randomUUID } from 'node:crypto';
import { type FileHandle, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Chunks } from '@ljprof/read';
import { READ_SIZE } from '../input/files';
import { writeError } from '../input/system-error';

/** Holds a recording's data until its size is known, in a file with no name, which no crash leaves behind. */
export class Spool {
  size = 0;

  private constructor(
    private readonly file: FileHandle,
    private readonly name: string,
  ) {}

  /** `name` is what a failure to write is said of. */
  static async open(folder: string, name: string): Promise<Spool> {
    const path = join(folder, `.ljprof-${randomUUID()}.tmp`);
    const file = await open(path, 'wx+', 0o600).catch((error) =>
      Promise.reject(writeError(error, name)),
    );
    await rm(path, { force: true });
    return new Spool(file, name);
  }

  async add(piece: Uint8Array): Promise<void> {
    await this.file.writeFile(piece).catch((error) => Promise.reject(writeError(error, this.name)));
    this.size += piece.length;
  }

  /** Each chunk has memory of its own. */
  async *chunks(): Chunks {
    for (let at = 0; at < this.size; at += READ_SIZE) {
      const chunk = Buffer.allocUnsafeSlow(Math.min(READ_SIZE, this.size - at));
      await this.file.read(chunk, 0, chunk.length, at);
      yield chunk;
    }
  }

  close(): Promise<void> {
    return this.file.close();
  }
}
