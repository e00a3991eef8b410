// Inputs with many names or much source, and a long recording. Each runs in a heap of 256 MB.
import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { longRecording, manyChunks, onDisk } from './inputs.mjs';
import { folded, report } from './jobs.mjs';
import { compare, cost, ljprof, startTable, WORK } from './measure.mjs';

const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=256' };

const info = ({ path, total }) => ({
  command: ljprof('info', path, '--json'),
  check: (output) => assert.equal(JSON.parse(output).allocatedBytes, total),
});

/** A table of records, in a function, of just under that size. */
function luaData(mebibytes) {
  const row = "{id = 123456, name = 'Perm', tags = {1, 2}},\n";
  return `local function load() return {\n${row.repeat((mebibytes * 2 ** 20 - 100) / row.length)}} end\n`;
}

export default async function run({ runs, seed }) {
  const row = startTable('Growth', ['Case', 'Cost']);
  async function time(label, job) {
    const { result } = await compare({ result: { ...job, env: SMALL_HEAP } }, runs);
    row(label, cost(result));
  }
  await time('`report`, 30,000 `loadstring` chunks', report(onDisk('chunks', manyChunks(30_000))));
  await time('`report`, 300,000 chunks', report(onDisk('chunks', manyChunks(300_000))));
  await time('`info`, 1,000,000 chunks', info(onDisk('chunks', manyChunks(1_000_000))));

  const root = join(WORK, 'source');
  mkdirSync(root, { recursive: true });
  const named = (text) =>
    folded(
      onDisk(
        'chunks',
        manyChunks(1, () => text),
      ),
      '--source-root',
      root,
    );
  for (const mebibytes of [2, 16]) {
    writeFileSync(join(root, 'data.lua'), luaData(mebibytes));
    await time(`\`--source-root\`, a Lua data file of ${mebibytes} MiB`, named('@data.lua'));
  }
  await time('`--source-root`, a string chunk of 16 MiB', named(luaData(16)));
  rmSync(root, { recursive: true });

  await time(
    '`report`, a ten-minute `.ljprof` recording',
    report(onDisk('long', longRecording(10, seed))),
  );
}
