export { type Binary, type BinaryFrame, openBinary } from './binaries/open-binary';
