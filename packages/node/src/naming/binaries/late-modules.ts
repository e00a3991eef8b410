// Most binaries need neither of these, and a lookup that does need one cannot await an import.
/* eslint-disable @typescript-eslint/no-require-imports */
import type * as Zlib from 'node:zlib';
import type * as Fzstd from 'fzstd';

export const loadZlib = (): typeof Zlib => require('node:zlib');
export const loadFzstd = (): typeof Fzstd => require('fzstd');
