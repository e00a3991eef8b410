// The parser's loops over bytes, in AssemblyScript. src/decode/window/kernel.ts is their TypeScript side.

export { findSymtabMagic, matchesTape } from './bytes';
export { readHeapEvents } from './heap-event-reader';
export { BATCH, BATCH_BYTES, OUTCOME, TAPE, TAPE_BYTES, WINDOW } from './layout';
export { forgetLuaAddress } from './meanings';
export { forgetSamples, matchSamples, rememberSample, startMemo } from './memo';
export { readTableSymbols, symbolColumnAt } from './symbol-reader';
