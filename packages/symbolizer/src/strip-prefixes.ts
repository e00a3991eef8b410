import { ensurePrintable, LjprofError } from '@ljprof/base';
import { type Profile, renameFiles } from '@ljprof/profile';

const HERE = /^(?:\.\/+)+/;

/** Whether `name` is `pieces` with any text between them. A regular expression could take for ever. */
function fitsPieces(name: string, pieces: readonly string[]): boolean {
  if (pieces.length === 1) return name === pieces[0];
  const [first, last] = [pieces[0], pieces[pieces.length - 1]];
  let at = first.length;
  for (const piece of pieces.slice(1, -1)) {
    const found = name.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return name.startsWith(first) && name.endsWith(last) && at <= name.length - last.length;
}

/** Those of an absolute path start with an empty one. */
function namesIn(path: string): string[] {
  return path.split('/').filter((name, at) => name !== '.' && (name !== '' || at === 0));
}

/** For each folder of a pattern, the pieces between its stars. */
function parsePattern(pattern: string): string[][] {
  if (typeof pattern !== 'string' || pattern === '') {
    throw new LjprofError(
      'bad-option',
      'a prefix to strip must be a folder, such as /srv/releases/*',
    );
  }
  return namesIn(ensurePrintable(pattern)).map((folder) => folder.split('*'));
}

/** A function that takes from a file's name the most leading folders that one of the patterns fits. */
export function prefixStripper(patterns: readonly string[]): (file: string) => string {
  const prefixes = patterns
    .map(parsePattern)
    .filter((folders) => folders.length > 0)
    .sort((a, b) => b.length - a.length);
  return (file) => {
    if (prefixes.length === 0) return file.replace(HERE, '');
    const names = namesIn(file);
    const prefix = prefixes.find(
      (folders) =>
        folders.length < names.length &&
        folders.every((pieces, at) => fitsPieces(names[at], pieces)),
    );
    return prefix ? names.slice(prefix.length).join('/') : file.replace(HERE, '');
  };
}

/**
 * Takes a leading `./` from the names of Lua files, and the leading folders that one of the patterns
 * fits. In a pattern, `*` stands for any part of one folder's name.
 */
export function stripPrefixes(profile: Profile, patterns: readonly string[] = []): Profile {
  const strip = prefixStripper(patterns);
  // The text of a chunk may start like a path.
  return renameFiles(profile, (file) => (file.startsWith('[string "') ? file : strip(file)));
}
