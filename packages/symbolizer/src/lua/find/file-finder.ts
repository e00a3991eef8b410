// Chunks were named on another machine, so a file is found by the tail of its path.
import { groupBy } from '@ljprof/profile';
import { segmentsOf, type SourceRoot } from './source-root';
import { CHECKOUT_MARK, isBuiltIn, pathInCheckout } from './tarantool-tree';

/** A file that a chunk may have been loaded from. */
export interface CandidateFile {
  readonly root: SourceRoot;
  /** Below the root. */
  readonly path: string;
  /** Below the folder that holds all the roots, so that no two files share it. */
  readonly sourcePath: string;
  /** Whether the paths alone show that it is the chunk's file. If not, it needs other evidence. */
  readonly isSure: boolean;
  /**
   * The folders that are one and the same if it is, each pair as a key: first those that hold the
   * chunk and the file, and then those above them, as far as the paths agree.
   */
  readonly folderPairs: readonly string[];
}

interface Match {
  readonly root: SourceRoot;
  readonly path: string;
  /** The root's and the path's. */
  readonly segments: readonly string[];
  /** How many segments at the end are the chunk's. */
  readonly tail: number;
}

const MAX_SEGMENTS = 64;
const MAX_CANDIDATES = 16;

/** What comes before a `..` says nothing of where the file is. */
function chunkSegments(file: string): string[] {
  const segments = segmentsOf(file);
  return segments.slice(segments.lastIndexOf('..') + 1).slice(-MAX_SEGMENTS);
}

function match(root: SourceRoot, path: string, chunk: readonly string[]): Match {
  const segments = segmentsOf(`${root.folder}/${path}`);
  let tail = 0;
  while (tail < chunk.length && chunk.at(-1 - tail) === segments.at(-1 - tail)) tail++;
  return { root, path, segments, tail };
}

/** A folder and a name, or all of a rock's module: `crud/common/utils.lua` is not any `common/utils.lua`. */
function tailNeeded(chunk: readonly string[]): number {
  const rocks = chunk.lastIndexOf('.rocks');
  return Math.max(
    2,
    rocks < 0 ? 0 : chunk.length - rocks - '.rocks/share/tarantool'.split('/').length,
  );
}

function sharedDepth(roots: readonly SourceRoot[]): number {
  const [first = [], ...others] = roots.map(({ folder }) => segmentsOf(folder));
  const differing = first.findIndex((name, at) => others.some((other) => other[at] !== name));
  return differing < 0 ? first.length : differing;
}

export class FileFinder {
  private readonly listings = new Map<SourceRoot, Map<string, string[]>>();
  private readonly sharedDepth: number;
  private checkout?: boolean;

  /** `shorten` takes off the prefixes that the user says are no part of a chunk's path. */
  constructor(
    private readonly roots: readonly SourceRoot[],
    private readonly shorten: (file: string) => string,
  ) {
    this.sharedDepth = sharedDepth(roots);
  }

  /** Whether the roots hold Tarantool's own source. */
  get hasCheckout(): boolean {
    return (this.checkout ??= this.wholeMatches(CHECKOUT_MARK).length > 0);
  }

  /** For each of some values of `Frame.file`, the files that it may be, likeliest first. */
  find(files: readonly string[]): Map<string, CandidateFile[]> {
    const own = files.filter((file) => !isBuiltIn(file));
    const matches = own.map((file) => this.matchesOf(chunkSegments(file)));
    // Of `app/http/init.lua` and `lib/http/init.lua`, a file is the one that shares more of its path.
    const longestTail = new Map<string, number>();
    for (const { segments, tail } of matches.flat()) {
      const key = segments.join('/');
      longestTail.set(key, Math.max(tail, longestTail.get(key) ?? 0));
    }

    const found = new Map(files.filter(isBuiltIn).map((file) => [file, this.builtIn(file)]));
    own.forEach((file, at) => {
      const chunk = chunkSegments(file);
      const short = chunkSegments(this.shorten(file));
      const isSure = ({ path, segments, tail }: Match): boolean =>
        path === short.join('/') ||
        (tail > 1 && tail >= short.length) ||
        (tail >= tailNeeded(chunk) && tail === longestTail.get(segments.join('/')));
      const candidates = matches[at].map((each) => this.candidate(each, chunk, isSure(each)));
      found.set(file, candidates);
    });
    return found;
  }

  /** Tarantool's modules have names as common as schema.lua, so only a whole path will do. */
  private builtIn(file: string): CandidateFile[] {
    const copies = this.wholeMatches(file);
    const path = pathInCheckout(file);
    const originals = this.wholeMatches(path);
    return [
      ...copies.map((each) => this.candidate(each, chunkSegments(file), true)),
      ...originals.map((each) => this.candidate(each, chunkSegments(path), this.hasCheckout)),
    ];
  }

  private wholeMatches(file: string): Match[] {
    const chunk = chunkSegments(file);
    return this.matchesOf(chunk, chunk.length).filter(({ tail }) => tail === chunk.length);
  }

  /** Longest tail first, and then in the order of the roots. Lists them only if no match is `enough`. */
  private matchesOf(chunk: readonly string[], enough = tailNeeded(chunk)): Match[] {
    const name = chunk.at(-1);
    if (name === undefined) return [];
    const tails = chunk.map((_, start) => chunk.slice(start).join('/'));
    const matches = this.roots.flatMap((root) =>
      tails.filter((path) => root.has(path)).map((path) => match(root, path, chunk)),
    );
    if (!matches.some(({ tail }) => tail >= enough)) {
      const deeper = this.roots.flatMap((root) =>
        this.filesNamed(root, name)
          .filter((path) => !tails.includes(path))
          .map((path) => match(root, path, chunk))
          .filter(({ tail }) => tail > 1 || chunk.length === 1),
      );
      matches.push(...deeper.sort((a, b) => b.tail - a.tail).slice(0, MAX_CANDIDATES));
    }
    return matches.sort((a, b) => b.tail - a.tail);
  }

  private filesNamed(root: SourceRoot, name: string): readonly string[] {
    const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
    const listing = this.listings.get(root) ?? groupBy(root.list(), baseName);
    this.listings.set(root, listing);
    return listing.get(name) ?? [];
  }

  private candidate(
    { root, path, segments, tail }: Match,
    chunk: readonly string[],
    isSure: boolean,
  ): CandidateFile {
    const folderPairs = Array.from({ length: tail }, (_, up) =>
      [chunk, segments].map((names) => names.slice(0, -1 - up).join('/')).join('\0'),
    );
    const sourcePath = segments.slice(this.sharedDepth).join('/');
    return { root, path, sourcePath, isSure, folderPairs };
  }
}
