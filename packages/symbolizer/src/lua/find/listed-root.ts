import { printable } from '@ljprof/base';
import { compareText } from '@ljprof/profile';
import { MAX_SOURCE_BYTES, SKIPPED_FOLDERS, type SourceRoot, TOO_LARGE } from './source-root';

/** A file of a folder that is known only as a list, as one dropped on a page is. */
export interface ListedSource {
  /** Below the folder, with `/`. */
  readonly path: string;
  /** In bytes. */
  readonly size: number;
  /** Called only for a file that a chunk may be. What it throws becomes a warning. */
  read(): Uint8Array;
}

/** A source root made of the files of the folder called `name`. */
export function listedRoot(name: string, files: Iterable<ListedSource>): SourceRoot {
  const folder = printable(name);
  const byPath = new Map(Array.from(files, (file) => [printable(file.path), file]));
  return {
    folder,
    has: (path) => byPath.has(path),
    list: () =>
      Array.from(byPath.keys(), (path) => ({ path, segments: path.split('/') }))
        .filter(({ segments }) => !segments.some((segment) => SKIPPED_FOLDERS.includes(segment)))
        .sort((a, b) => a.segments.length - b.segments.length || compareText(a.path, b.path))
        .map(({ path }) => path),
    read(path) {
      const file = byPath.get(path) as ListedSource;
      if (file.size > MAX_SOURCE_BYTES) return TOO_LARGE;
      try {
        return new TextDecoder().decode(file.read());
      } catch {
        return { fault: 'it cannot be read' };
      }
    },
    describe: (path) => (folder === '' ? path : `${folder}/${path}`),
  };
}
