import { fileURLToPath } from 'node:url';
import { LjprofError, printable } from '@ljprof/base';
import { type Chunks, slices } from '@ljprof/read';
import { type FileOptions, nextTurn, openFileChunks, READ_SIZE, type StoredBytes } from './files';
import { streamChunks } from './streams';

/** A file's path or URL, its bytes, or a stream of them; plain, gzip or zstd. */
export type Source = string | URL | Uint8Array | AsyncIterable<Uint8Array>;

/** A file that was found in a folder. Its name need not be UTF-8. */
export interface ListedFile {
  readonly pathBytes: Uint8Array;
  /** Its path, printable. */
  readonly name: string;
}

export type AnySource = Source | ListedFile;

function isListed(source: AnySource): source is ListedFile {
  return 'pathBytes' in Object(source);
}

export function pathOf(source: AnySource): string | undefined {
  if (typeof source === 'string') return source;
  return source instanceof URL ? fileURLToPath(source) : undefined;
}

/** What a source is called in errors, warnings and titles. */
export function nameOf(source: AnySource): string {
  if (isListed(source)) return source.name;
  if (ArrayBuffer.isView(source)) return '<bytes>';
  const { path, fd } = (source ?? {}) as { path?: unknown; fd?: unknown };
  return printable(
    pathOf(source) ?? (typeof path === 'string' ? path : fd === 0 ? '<stdin>' : '<stream>'),
  );
}

/** Gives the event loop a turn between slices, so that a signal can abort a long read. */
async function* bytesInTurns(bytes: Uint8Array): Chunks {
  for (const slice of slices(bytes, READ_SIZE)) {
    yield slice;
    if (bytes.length > READ_SIZE) await nextTurn();
  }
}

export async function openSource(source: AnySource, options: FileOptions): Promise<StoredBytes> {
  const name = nameOf(source);
  const path = isListed(source) ? Buffer.from(source.pathBytes) : pathOf(source);
  if (path !== undefined) return openFileChunks(path, name, options);
  if (ArrayBuffer.isView(source))
    return { chunks: bytesInTurns(source), totalBytes: source.length };
  if (Symbol.asyncIterator in Object(source))
    return { chunks: streamChunks(source as AsyncIterable<Uint8Array>, name, options.signal) };
  throw new LjprofError(
    'bad-option',
    'a source must be a path, a URL, a Uint8Array or a stream of them',
  );
}
