// Dumps long enough that a reader finds its way back after an edit.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { readProfile } from '../../packages/node/src/library';
import { checkOutput } from '../check-output';
import { excerpt } from '../small-dumps';
import dump from './dump';

const MEMORY_BYTES = 24_000;

export default {
  name: 'damage',

  seeds: (): Uint8Array[] => [
    excerpt('tarantool/cpu-shop', 0, 80),
    excerpt('luajit/cpu-jit', 0, 200),
    excerpt('luajit/cpu-leaf', 0, 400),
    ...['2.8.4', '2.10.0-beta2'].map((version) =>
      gunzipSync(readFileSync(`test-data/luajit/mem-${version}.bin.gz`)).subarray(0, MEMORY_BYTES),
    ),
  ],

  async run(input: Uint8Array): Promise<void> {
    if (input.length % 8 === 0) checkOutput(await readProfile(input));
    else dump.run(input);
  },
};
