// What the public library exports of naming.
export type { NamingOptions } from './index';
export { type Binary, type BinaryFrame, openBinary } from './open-binary';
