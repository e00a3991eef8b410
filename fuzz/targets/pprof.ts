import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { writeCsv } from '../../packages/formats/src/exports/csv';
import { writePprof } from '../../packages/formats/src/exports/pprof/encoder';
import { writeFolded } from '../../packages/formats/src/lines/folded';
import { FoldedReader } from '../../packages/read/src/folded/reader';
import { PprofMessage } from '../../packages/read/src/pprof/message';
import { profileOfPprof } from '../../packages/read/src/pprof/read-pprof';
import { checkValid } from '../../test/support/valid-profile';

const TEXTS = [
  '[call] copy;copy (app.lua:3);json.encode;json_encode 12\nmain;app.lua:7;[trace] app.lua:9 3\n',
  'shop;shop/cache.lua;shop/cache.lua:6 4096\n[native];lbox_insert 80\n[internal] 64\n',
];

function exported(text: string): Uint8Array {
  const reader = new FoldedReader('input', {});
  reader.push(Buffer.from(text));
  return Buffer.concat([...writePprof(reader.end(), {})] as Uint8Array[]);
}

export default {
  name: 'pprof',

  seeds: (): Uint8Array[] => [
    ...TEXTS.map(exported),
    ...['cpu', 'heap', 'mutex'].map((name) =>
      gunzipSync(readFileSync(`test-data/pprof/go-${name}.pb.gz`)),
    ),
  ],

  async run(input: Uint8Array): Promise<void> {
    const profile = checkValid(await profileOfPprof(new PprofMessage(input, 'input')));
    for (const write of [writeFolded, writeCsv, writePprof]) Array.from(write(profile, {}));
  },
};
