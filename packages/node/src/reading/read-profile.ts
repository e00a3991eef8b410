import { foreignFileError } from '@ljprof/base';
import { startsLikeDump } from '@ljprof/dump';
import type { Metric, Profile } from '@ljprof/profile';
import { type Chunks, FoldedReader, looksLikeFolded, peek, readDump } from '@ljprof/read';
import { type InputOptions, withInput } from '../input/input';
import type { Source } from '../input/source';
import { nameProfile } from '../naming/name-profile';
import type { NamingOptions } from '../naming/options';

export interface ReadOptions extends InputOptions, NamingOptions {
  /**
   * Set it to false to read a memprof dump a little faster, with only the `alloc_*` and `inuse_*`
   * metrics and no `heap`.
   */
  readonly heapAnalysis?: boolean;
  /** What the numbers of folded text count, which the text does not say. A dump ignores it. */
  readonly metric?: Metric;
}

const MAGIC_SIZE = 7;
/** Enough to hold the start of the first stack, after any comments. */
const TEXT_HEAD_SIZE = 64 * 1024;

async function readFolded(name: string, input: Chunks, options: ReadOptions): Promise<Profile> {
  const peeked = await peek(input, TEXT_HEAD_SIZE);
  const head = peeked.head.subarray(0, TEXT_HEAD_SIZE);
  if (head.length === 0 || !looksLikeFolded(head)) throw foreignFileError(head, name);
  const reader = new FoldedReader(name, options);
  for await (const chunk of peeked.chunks) reader.push(chunk);
  // Text has no addresses to look up in a binary.
  return nameProfile(reader.end(), () => [], { ...options, binaries: [] });
}

async function decode(name: string, input: Chunks, options: ReadOptions): Promise<Profile> {
  const { head, chunks } = await peek(input, MAGIC_SIZE);
  if (!startsLikeDump(head)) return readFolded(name, chunks, options);
  const exactAddresses = (options.binaries?.length ?? 0) > 0;
  const heapAnalysis = options.heapAnalysis ?? true;
  return readDump(chunks, { name, exactAddresses, heapAnalysis }, ({ profile, symbols }) =>
    nameProfile(profile, symbols, options),
  );
}

/**
 * Reads a sysprof or memprof dump, or folded text. A cut or damaged dump gives all that can be
 * read, with `warnings`; input that gives nothing rejects with an `LjprofError`.
 */
export async function readProfile(source: Source, options: ReadOptions = {}): Promise<Profile> {
  return withInput(source, options, (name, chunks) => decode(name, chunks, options));
}
