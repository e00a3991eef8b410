import { type Dirent, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { LjprofError, printable } from '@ljprof/base';
import { readError } from '../../input/system-error';

// Paths here are byte strings, a character for each byte, since a chunk's name may not be UTF-8.
export const toBytes = (path: string): Buffer => Buffer.from(path, 'latin1');
export const segmentsOf = (path: string): string[] =>
  path.split(/[\\/]/).filter((segment) => segment !== '' && segment !== '.');

const MAX_LISTED_ENTRIES = 100_000;
const SKIPPED_FOLDERS = ['.git', 'node_modules'];

function realPath(path: Buffer): string {
  return realpathSync.native(path, 'latin1');
}

function entriesOf(folder: string): Dirent[] {
  try {
    const entries = readdirSync(toBytes(folder), { withFileTypes: true, encoding: 'latin1' });
    return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

/** A folder of Lua source. It gives out only the paths of files that truly lie within it. */
export class SourceRoot {
  private readonly folder: string;
  private listing?: Map<string, string[]>;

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

  /** The file at these segments below the root. No link leads out of the root. */
  fileAt(segments: readonly string[]): string | undefined {
    const path = [this.folder, ...segments].join('/');
    try {
      const real = realPath(toBytes(path));
      const isInside = real.startsWith(join(this.folder, sep));
      return isInside && statSync(toBytes(real)).isFile() ? path : undefined;
    } catch {
      return undefined;
    }
  }

  /** The files of this name at any depth, nearest the root first. */
  filesNamed(name: string): readonly string[] {
    return (this.listing ??= this.list()).get(name) ?? [];
  }

  private list(): Map<string, string[]> {
    const files = new Map<string, string[]>();
    const folders = [this.folder];
    let listed = 0;
    for (const folder of folders) {
      for (const entry of entriesOf(folder)) {
        if (++listed > MAX_LISTED_ENTRIES) return files;
        const path = `${folder}/${entry.name}`;
        if (entry.isDirectory() && !SKIPPED_FOLDERS.includes(entry.name)) folders.push(path);
        if (!entry.isFile()) continue;
        const known = files.get(entry.name);
        if (known) known.push(path);
        else files.set(entry.name, [path]);
      }
    }
    return files;
  }
}
