/** Text, or why it cannot be had. */
export type SourceText = string | { readonly fault: string };

/** A folder of Lua source, on a disk or anywhere else. Its paths are printable, with `/`. */
export interface SourceRoot {
  /** The folder's own path, as far as it is known. A chunk's path may end in its last names. */
  readonly folder: string;
  /** Whether there is a file at this path below the folder. */
  has(path: string): boolean;
  /** The paths of its files, nearest the top first, less those in `SKIPPED_FOLDERS`. */
  list(): Iterable<string>;
  /** The text of a file that it has. */
  read(path: string): SourceText;
  /** What a message calls that file. */
  describe(path: string): string;
}

/** Parsing takes tens of times a file's size. Tarantool's largest module has 140 KiB. */
export const MAX_SOURCE_BYTES = 2 * 2 ** 20;
export const TOO_LARGE = { fault: `it is past the limit of ${MAX_SOURCE_BYTES >> 20} MiB` };

export const SKIPPED_FOLDERS: readonly string[] = ['.git', 'node_modules'];

/** A slash of either kind. A backslash that starts an escape is none, unless it escapes one. */
const SEPARATOR = /\/|\\x5C|\\(?!x[0-9A-F]{2})/;

/** The names in a printable path. */
export function segmentsOf(path: string): string[] {
  return path.split(SEPARATOR).filter((segment) => segment !== '' && segment !== '.');
}
