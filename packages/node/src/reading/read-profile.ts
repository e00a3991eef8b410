import type { Profile } from '@ljprof/profile';
import {
  type Decompressors,
  PORTABLE_DECOMPRESSORS,
  type ReadContext,
  readInput,
  type ReadSettings,
} from '@ljprof/read';
import { type InputOptions, openInput } from '../input/input';
import type { AnySource, Source } from '../input/source';
import { systemCode } from '../input/system-error';
import { nameProfile } from '../naming/name-profile';
import type { NamingOptions } from '../naming/options';

export interface ReadOptions extends InputOptions, NamingOptions, ReadSettings {}

const NATIVE_DECOMPRESSORS: Decompressors = {
  ...PORTABLE_DECOMPRESSORS,
  async *gzip(packed) {
    yield* (await import('../input/gzip')).gunzipNatively(packed);
  },
};

export async function readSource(source: AnySource, options: ReadOptions): Promise<Profile> {
  const context: ReadContext = {
    ...options,
    heapAnalysis: options.heapAnalysis ?? true,
    exactAddresses: (options.binaries?.length ?? 0) > 0,
    nameFrames: (profile, symbols) => nameProfile(profile, symbols, options),
  };
  const input = await openInput(source, options);
  if (!input.canReadAgain) return readInput(input, context);
  // Node's zlib is over twice as fast as the portable inflater, but drops its last output at a fault.
  try {
    return await readInput(input, { ...context, decompressors: NATIVE_DECOMPRESSORS });
  } catch (error) {
    if (systemCode(error) !== 'Z_DATA_ERROR') throw error;
    return readInput(await openInput(source, options), context);
  }
}

/**
 * Reads a `.ljprof` recording, a sysprof or memprof dump, a pprof file, folded text, or a tar archive
 * of them. Cut or damaged input gives all that can be read, with `warnings`; input that gives nothing rejects
 * with an `LjprofError`.
 */
export function readProfile(source: Source, options: ReadOptions = {}): Promise<Profile> {
  return readSource(source, options);
}
