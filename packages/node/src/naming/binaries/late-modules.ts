// Most binaries do not need it, and a lookup that does cannot await an import.
import type * as Zlib from 'node:zlib';

// eslint-disable-next-line @typescript-eslint/no-require-imports
export const loadZlib = (): typeof Zlib => require('node:zlib');
