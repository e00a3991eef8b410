export { type Chunks, orAbort, peek, slices } from './bytes/chunks';
export { readDump } from './read-dump';
export { FoldedReader, looksLikeFolded } from './folded/reader';
