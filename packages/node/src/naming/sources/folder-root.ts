import { type Dirent, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { LjprofError, originalBytes, printable, printableBytes } from '@ljprof/base';
import {
  MAX_SOURCE_BYTES,
  SKIPPED_FOLDERS,
  type SourceRoot,
  type SourceText,
  TOO_LARGE,
} from '@ljprof/symbolizer';
import { readError } from '../../input/system-error';
import { openFile } from '../open-file';

const MAX_LISTED_ENTRIES = 100_000;

// A chunk's name may not be UTF-8, so paths are kept printable, and given to the system as bytes.
const bytesOf = (path: string): Buffer => Buffer.from(originalBytes(path));
const realPath = (path: Buffer): string => printableBytes(realpathSync.native(path, 'buffer'));

function entriesOf(folder: string): Dirent[] {
  try {
    const entries = readdirSync(bytesOf(folder), { withFileTypes: true, encoding: 'latin1' });
    return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

/** A folder on a disk. It has only the files that truly lie within it: no link leads out. */
export class FolderRoot implements SourceRoot {
  readonly folder: string;

  constructor(path: string) {
    try {
      this.folder = realPath(Buffer.from(path));
    } catch (error) {
      throw readError(error, path);
    }
    if (!statSync(path).isDirectory()) {
      throw new LjprofError('bad-option', 'a source root must be a folder', {
        source: printable(path),
      });
    }
  }

  has(path: string): boolean {
    try {
      const bytes = bytesOf(`${this.folder}/${path}`);
      if (!statSync(bytes, { throwIfNoEntry: false })?.isFile()) return false;
      return realPath(bytes).startsWith(join(this.folder, sep));
    } catch {
      return false;
    }
  }

  *list(): Iterable<string> {
    const folders = [''];
    let listed = 0;
    for (const folder of folders) {
      for (const entry of entriesOf(`${this.folder}/${folder}`)) {
        if (++listed > MAX_LISTED_ENTRIES) return;
        const isPlain = /^[\w.-]*$/.test(entry.name);
        const name = isPlain ? entry.name : printableBytes(Buffer.from(entry.name, 'latin1'));
        if (entry.isFile()) yield folder + name;
        if (entry.isDirectory() && !SKIPPED_FOLDERS.includes(name)) {
          folders.push(`${folder}${name}/`);
        }
      }
    }
  }

  read(path: string): SourceText {
    try {
      const file = openFile(bytesOf(`${this.folder}/${path}`));
      try {
        if (file.size > MAX_SOURCE_BYTES) return TOO_LARGE;
        const bytes = Buffer.alloc(file.size);
        return bytes.toString('utf8', 0, file.read(bytes, 0));
      } finally {
        file.close();
      }
    } catch (error) {
      if (!(error instanceof LjprofError)) throw error;
      return { fault: error.message.slice(`${error.source}: `.length) };
    }
  }

  describe(path: string): string {
    const whole = `${this.folder}/${path}`;
    const nearby = relative(printable(process.cwd()), whole);
    return nearby.startsWith('..') ? whole : nearby;
  }
}
