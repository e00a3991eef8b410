import { LjprofError, printable } from '@ljprof/base';
import type { WriterOptions } from '@ljprof/formats';
import type { Profile } from '@ljprof/profile';
import { ThreadSharer } from '@ljprof/read';
import { pathOf } from '../input/source';
import { type Format, FORMATS } from './output-formats';
import { batched } from './pieces';
import { shareable } from './shareable';
import { writeToFile } from './to-file';
import { type OutputStream, writeToStream } from './to-stream';

export interface WriteOptions extends WriterOptions {
  readonly format: Format;
  /** Keep whole Lua files, with their strings and comments, in the formats that hold source. */
  readonly fullSource?: boolean;
  /** Stops the work, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

/** A profile in one of the formats, in chunks, so that no output has to fit in memory. */
export async function* formatProfile(
  profile: Profile,
  options: WriteOptions,
): AsyncGenerator<Uint8Array, void, undefined> {
  if (!Object.hasOwn(FORMATS, options.format)) {
    const known = Object.keys(FORMATS).join(', ');
    throw new LjprofError(
      'bad-option',
      `"${printable(String(options.format))}" is not a format; use ${known}`,
    );
  }
  const { load, isGzipped, holdsSource } = FORMATS[options.format];
  if (holdsSource && !options.fullSource) {
    profile = await shareable(profile);
    options = { ...options, baseline: options.baseline && (await shareable(options.baseline)) };
  }
  const sharer = new ThreadSharer(options.signal);
  const chunks = batched((await load())(profile, options));
  for await (const chunk of isGzipped ? await gzipped(chunks) : chunks) {
    await sharer.pauseIfDue();
    if (chunk.length > 0) yield chunk;
  }
}

async function gzipped(chunks: Iterable<Uint8Array>): Promise<AsyncIterable<Uint8Array>> {
  const [{ pipeline, Readable }, { createGzip }] = await Promise.all([
    import('node:stream'),
    import('node:zlib'),
  ]);
  // A failure destroys the last stream, whose iterator then throws it.
  return pipeline(Readable.from(chunks), createGzip(), () => undefined);
}

/**
 * Writes a profile to a file or to a stream, which is left open. A file is replaced only when the
 * new one is whole.
 */
export async function writeProfile(
  profile: Profile,
  destination: string | URL | OutputStream,
  options: WriteOptions,
): Promise<void> {
  const chunks = formatProfile(profile, options);
  if (typeof destination === 'string' || destination instanceof URL) {
    return writeToFile(chunks, pathOf(destination) as string, options.signal);
  }
  return writeToStream(chunks, destination, options.signal);
}
