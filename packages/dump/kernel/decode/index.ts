// The parser's loops over bytes, in AssemblyScript. src/decode/window/kernel.ts is their TypeScript side.

export { findSymtabMagic, matchesTape } from './bytes';
export { readHeapEvents, startHeapEvents } from './heap-event-reader';
export {
  BATCH,
  BATCH_BYTES,
  NEW_SAMPLES,
  OUTCOME,
  PATTERNS,
  SAMPLE,
  TAPE,
  TAPE_BYTES,
  WINDOW,
} from './layout';
export { forgetLuaAddress, forgetTraces } from './address-cache';
export { forgetSamples, matchSamples, startMemo, takeSample } from './memo';
export { readSample } from './sample-reader';
export { readSymbols, symbolColumnAt } from './symbol-reader';
