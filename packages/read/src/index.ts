export { type Chunks, chunksOf, orAbort, slices } from './bytes/chunks';
export { ThreadSharer } from './bytes/thread-sharer';
export { type Decompressors, PORTABLE_DECOMPRESSORS } from './compression/decompressors';
export { cutData } from './compression/faults';
export { ZstdDecoder } from './compression/zstd-decoder';
export { dumpChunksOf } from './dump-chunks';
export type { ReadContext, ReadSettings } from './input/context';
export { Input, type StoredInput } from './input/input';
export { withInput } from './input/with-input';
export { combine } from './many/combine';
export { type Gathered, Gathering } from './many/gathering';
export { readDump } from './read-dump';
export { readInput } from './read-input';
export { unescapeBytes, unescapeText } from './recording/escapes';
export { MOST_LINE_LENGTH, MOST_SOURCE_BYTES, MOST_SOURCES } from './recording/limits';
export {
  DATA_MEMBERS,
  type Description,
  formatManifest,
  hasSamples,
  memoryOf,
} from './recording/manifest';
export { definitionEdits } from './recording/samples/definition-edits';
