import { readFileSync } from 'node:fs';
import type { Profile } from '@ljprof/profile';
import { writeFolded } from '../../packages/formats/src/lines/folded';
import { FoldedReader } from '../../packages/read/src/folded/reader';
import { firstLines, looksLikeFolded } from '../../packages/read/src/folded/syntax';

const CPU = `main;app.lua:3;string.rep 12
main;M.run (a\\x3Bb.lua:7);[trace] a\\x3Bb.lua:9 3
_ZN6ledger4walkEv;select;[gc] 2.5
[unknown] 1
`;
const MEMORY = `shop;shop/cache.lua;[trace] shop/cache.lua:6 4096
[lua];[string "return 1" 0123456789];[string "return 1" 0123456789]:1 80
[native];lbox_insert 1572864
[internal] 64
`;
const STOCK = `main:0x10;lj_BC_FUNCC:0x20;@a.lua:1;TRACE [7] started at @a.lua:2;\t5
CFUNC 0x30;function_alias_1:4;return f(x):0;string.gsub;lj_cf_string_gsub:0x40;\t1
;\t9
`;

function read(input: Uint8Array, chunkSize: number): Profile {
  const reader = new FoldedReader('input', {});
  for (let at = 0; at < input.length; at += chunkSize) {
    reader.push(input.subarray(at, at + chunkSize));
  }
  return reader.end();
}

const fold = (profile: Profile): string => [...writeFolded(profile, {})].join('');

export default {
  name: 'folded',

  seeds: (): Uint8Array[] => [
    ...[CPU, MEMORY, STOCK].map((text) => Buffer.from(text)),
    Buffer.from(`\ufeff${STOCK.replaceAll('\n', '\r\n\r\n')}`),
    Buffer.from('@0x55c8;init.lua:0;main;work 5\nCompiled 3\nC code 2\n'),
    readFileSync('test-data/luajit/cpu-sandwich.stock.txt'),
  ],

  run(input: Uint8Array): void {
    looksLikeFolded(firstLines(input));
    const text = fold(read(input, input.length));
    if (fold(read(input, 1 + (input.length % 61))) !== text) {
      throw new Error('the result depends on where the chunks end');
    }
  },
};
