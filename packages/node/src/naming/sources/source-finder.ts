import { relative } from 'node:path';
import { LjprofError, originalBytes, printableBytes } from '@ljprof/base';
import type { SourceFile, SourceFinder } from '@ljprof/symbolizer';
import { openFile } from '../open-file';
import { segmentsOf, SourceRoot, toBytes } from './source-root';

interface Match {
  readonly path: string;
  /** How many segments at the end of the path are the chunk's. */
  readonly tail: number;
  /** Whether those are all that the chunk has. */
  readonly isWhole: boolean;
}

const MAX_SOURCE_BYTES = 16 * 2 ** 20;
const MAX_SEGMENTS = 64;
const MAX_CANDIDATES = 16;

/** What comes before a `..` says nothing of where the file is. */
function chunkSegments(file: string): string[] {
  const segments = segmentsOf(Buffer.from(originalBytes(file)).toString('latin1'));
  return segments.slice(segments.lastIndexOf('..') + 1).slice(-MAX_SEGMENTS);
}

function match(path: string, chunk: readonly string[]): Match {
  const segments = segmentsOf(path);
  let tail = 0;
  while (tail < chunk.length && chunk.at(-1 - tail) === segments.at(-1 - tail)) tail++;
  return { path, tail, isWhole: tail === chunk.length };
}

/** Longest tail first, and then in the order of the roots. */
function matchesOf(file: string, roots: readonly SourceRoot[]): Match[] {
  const chunk = chunkSegments(file);
  const name = chunk.at(-1);
  if (name === undefined) return [];
  // Tarantool's own modules have names as common as schema.lua, so a name alone is not enough.
  const isBuiltIn = chunk[0] === 'builtin';
  const matches = roots
    .flatMap((root) => chunk.flatMap((_, start) => root.fileAt(chunk.slice(start)) ?? []))
    .map((path) => match(path, chunk))
    .filter(({ tail }) => tail > 1 || !isBuiltIn);
  if (!isBuiltIn && !matches.some(({ tail, isWhole }) => tail > 1 || isWhole)) {
    const deeper = roots.flatMap((root) => root.filesNamed(name)).map((path) => match(path, chunk));
    matches.push(
      ...deeper.filter(({ tail, isWhole }) => tail > 1 || isWhole).slice(0, MAX_CANDIDATES),
    );
  }
  return matches.sort((a, b) => b.tail - a.tail);
}

function readSource(path: Buffer): string | { fault: string } {
  try {
    const file = openFile(path);
    try {
      if (file.size > MAX_SOURCE_BYTES) return { fault: 'it is past the limit of 16 MiB' };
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

function toSourceFile({ path }: Match): SourceFile {
  const nearby = relative(Buffer.from(process.cwd()).toString('latin1'), path);
  return {
    path: printableBytes(toBytes(nearby.startsWith('..') ? path : nearby)),
    read: () => readSource(toBytes(path)),
  };
}

/** Finds chunks in the roots by the tails of their paths, which were recorded on another machine. */
export function sourceFinder(folders: readonly string[]): SourceFinder {
  const roots = folders.map((folder) => new SourceRoot(folder));
  return (files) => {
    const matches = files.map((file) => matchesOf(file, roots));
    // Of `app/init.lua` and `rocks/init.lua`, a file is the one that shares more of its path.
    const longestTail = new Map<string, number>();
    for (const { path, tail } of matches.flat()) {
      longestTail.set(path, Math.max(tail, longestTail.get(path) ?? 0));
    }
    const isOwn = ({ path, tail, isWhole }: Match): boolean =>
      isWhole || tail === longestTail.get(path);
    return new Map(files.map((file, at) => [file, matches[at].filter(isOwn).map(toSourceFile)]));
  };
}
