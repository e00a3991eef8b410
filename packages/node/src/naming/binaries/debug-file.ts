import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { crc32 } from 'node:zlib';
import { LjprofError, originalBytes, printable } from '@ljprof/base';
import {
  buildIdOf,
  type DebugLink,
  debugLinkOf,
  ElfFile,
  inFile,
  readExactly,
} from '@ljprof/symbolizer';
import { type OpenFile, openFile } from '../open-file';

export interface DebugSearch {
  readonly found?: { readonly elf: ElfFile; readonly file: OpenFile };
  /** Why there is none, if the binary names one or a wrong one was in its place. */
  readonly problem?: string;
}

const SYSTEM_DEBUG_DIR = '/usr/lib/debug';
const CHECKSUM_PIECE = 2 ** 20;

/** The places that gdb looks in, and the top of each debug folder. */
function candidatePaths(
  path: string,
  debugDirs: readonly string[],
  buildId?: string,
  link?: DebugLink,
): string[] {
  const roots = [...debugDirs, SYSTEM_DEBUG_DIR];
  const paths = buildId
    ? roots.map((root) => join(root, '.build-id', buildId.slice(0, 2), `${buildId.slice(2)}.debug`))
    : [];
  if (link || buildId) {
    const name = link
      ? basename(Buffer.from(originalBytes(link.name)).toString())
      : `${basename(path)}.debug`;
    for (const folder of new Set([dirname(resolve(path)), dirname(realpathSync(path))])) {
      const folders = [
        folder,
        join(folder, '.debug'),
        ...roots.flatMap((root) => [join(root, folder), root]),
      ];
      paths.push(...folders.map((place) => join(place, name)));
    }
  }
  return [...new Set(paths)].filter(
    (candidate) => existsSync(candidate) && realpathSync(candidate) !== realpathSync(path),
  );
}

function checksumOf(file: OpenFile): number {
  const piece = new Uint8Array(CHECKSUM_PIECE);
  let checksum = 0;
  for (let at = 0; at < file.size; at += piece.length) {
    checksum = crc32(readExactly(file, piece.subarray(0, file.size - at), at), checksum);
  }
  return checksum;
}

function openIfSameBuild(path: string, buildId?: string, link?: DebugLink): DebugSearch {
  let file: OpenFile | undefined;
  try {
    const opened = (file = openFile(path));
    return inFile(opened.name, () => {
      const elf = new ElfFile(opened);
      // A build id spares reading the whole file for its checksum.
      const debugId = buildId && buildIdOf(elf);
      if (debugId ? debugId === buildId : checksumOf(opened) === link?.crc32) {
        return { found: { elf, file: opened } };
      }
      throw new LjprofError('bad-binary', 'it is of another build');
    });
  } catch (error) {
    file?.close();
    if (!(error instanceof LjprofError)) throw error;
    return { problem: `its debug file is not used (${error.message})` };
  }
}

/** Finds the separate debug file of the binary at `path`. The caller closes it. */
export function findDebugFile(
  elf: ElfFile,
  path: string,
  debugDirs: readonly string[],
): DebugSearch {
  const buildId = buildIdOf(elf);
  const link = debugLinkOf(elf);
  let problem: string | undefined;
  for (const candidate of candidatePaths(path, debugDirs, buildId, link)) {
    const search = openIfSameBuild(candidate, buildId, link);
    if (search.found) return search;
    problem ??= search.problem;
  }
  if (link) problem ??= `its debug file ${link.name} was not found`;
  else if (debugDirs.length > 0)
    problem ??= `no debug file for it is in ${printable(debugDirs.join(', '))}`;
  return { problem };
}
