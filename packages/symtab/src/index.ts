export { withRoom } from './growing';
export { NOT_FOUND, PairIndex } from './pair-index';
export { ensurePrintable, originalBytes, printable, printableBytes } from './text';
