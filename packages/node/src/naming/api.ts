// What the public library exports of naming.
export type { NamingOptions } from './index';
