import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { readProfile } from '../../packages/node/src/library';
import { smallDumps } from '../small-dumps';

export default {
  name: 'compressed',

  seeds: (): Uint8Array[] => [
    ...smallDumps()
      .slice(-3)
      .map((dump) => gzipSync(dump)),
    ...readdirSync('test-data/zstd').map((name) => readFileSync(`test-data/zstd/${name}`)),
  ],

  async run(input: Uint8Array): Promise<void> {
    await readProfile(input);
  },
};
