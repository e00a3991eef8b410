import { LjprofError } from '@ljprof/base';

const MIB = 2 ** 20;

/** Of both the archive and the samples. */
export const FORMAT_VERSION = 2;

export const MOST_MANIFEST_BYTES = 4 * MIB;
export const MOST_SOURCES = 2000;
/** Of all the sources of one recording. */
export const MOST_SOURCE_BYTES = 64 * MIB;
/** The agent's longest line is a source file of 4 MiB, with every byte escaped. */
export const MOST_LINE_LENGTH = 16 * MIB;
/** The agent writes at most 772. */
export const MOST_FRAMES_IN_SAMPLE = 4096;
/** Chunks, frames, symbols, fibers and threads that one samples file defines. */
export const MOST_DEFINITIONS = 2_000_000;

export function newerVersion(what: string, version: number, source: string): LjprofError {
  return new LjprofError(
    'unknown-version',
    `this is version ${version} of ${what}, and this ljprof reads up to version ${FORMAT_VERSION}; upgrade ljprof`,
    { source },
  );
}
