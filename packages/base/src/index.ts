export { concat } from './containers/concat';
export { floorIndex } from './containers/floor-index';
export { withRoom } from './containers/growing';
export { HashIndex, hashOfText } from './containers/hash-index';
export { Numbering } from './containers/numbering';
export { NOT_FOUND, PairIndex } from './containers/pair-index';
export { sumOf } from './containers/sum';
export { type ErrorCode, type ErrorDetails, LjprofError } from './errors';
export * from './file-kind';
export { blankLua, blankLuaStart, withPlainLineEnds } from './secrets/blank-lua';
export { maskFiberName } from './secrets/fiber-name';
export { bytesOfBase64 } from './text/base64';
export { jsonPieces, listOf, streamJson } from './text/json-stream';
export {
  formatAmount,
  formatBytes,
  formatCount,
  formatPlural,
  formatShare,
  formatTime,
  formatValue,
  millisecondsIn,
  type Unit,
} from './text/numbers';
export { ensurePrintable, originalBytes, printable, printableBytes } from './text/printable';
export { VM_STATES, type VmState } from './vm-state';
export type { Warning } from './warning';
export { kernelMaker, PAGE_BYTES } from './wasm';
