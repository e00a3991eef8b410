// `ljprof folded`, and then other commands, beside the stock parser and the bare scan.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import { constantReloading, largeHeap, onDisk, repeated, scatteredAddresses } from './inputs.mjs';
import { bareRead, bareScan, beside, folded, leaks, report, stockParser } from './jobs.mjs';
import { compare, cost, ratio, ROOT, startTable, WORK } from './measure.mjs';

function asZstd(input) {
  execFileSync('zstd', ['-qf', input.path]);
  return { ...input, path: `${input.path}.zst` };
}

const IDLE_THREAD = "new (require('node:worker_threads').Worker)('', { eval: true })";

async function bundledZstdDecoder() {
  const file = join(WORK, 'zstd-decoder.cjs');
  const input = join(ROOT, 'packages/read/src/compression/zstd-decoder.ts');
  await build({ input, platform: 'node', output: { file, format: 'cjs' } });
  return file;
}

export default async function run({ runs, stockRuns, peer, seed, only, keep }) {
  const inputs = {
    cpu: () => repeated('tarantool/cpu-killed', 40),
    churn: () => repeated('tarantool/mem-killed', 40),
    heap: () => largeHeap(4e6, seed),
    flood: () => repeated('tarantool/mem-symbol-flood', 70),
    scattered: () => scatteredAddresses(1_840_000, seed),
    reloading: () => constantReloading(2_170_000, seed),
    small: () => repeated('tarantool/cpu-shop', 1),
  };
  const measured = [];
  const row = startTable('Speed', [
    'Input',
    'Stock parser',
    'Bare scan',
    '`ljprof folded`',
    'Faster than stock',
    'Time of bare scan',
  ]);
  for (const [name, make] of Object.entries(inputs)) {
    if (only && !only.includes(name)) continue;
    const input = onDisk(name, make());
    const stock = stockParser(input, peer);
    const packed = name === 'cpu' && asZstd(input);
    const results = await compare(
      {
        stock: stock && { ...stock, runs: name === 'small' ? runs : stockRuns },
        bare: bareScan(input),
        folded: folded(input),
        report: report(input),
        leaks: input.kind === 'memprof' && leaks(input),
        inuse:
          name === 'heap' && folded({ ...input, total: input.live }, '--metric', 'inuse_space'),
        shared: ['churn', 'heap'].includes(name) && beside(leaks(input), folded(input)),
        scans: name === 'churn' && beside(bareScan(input), bareScan(input)),
        thread: name === 'small' && { command: [process.execPath, '-e', IDLE_THREAD] },
        zstd: packed && folded(packed),
        unpacking: packed && bareRead(packed, await bundledZstdDecoder()),
        reading: name === 'flood' && bareRead(input),
        once: name === 'flood' && folded(onDisk('once', repeated('tarantool/mem-symbol-flood', 1))),
        idle: ['cpu', 'flood', 'small'].includes(name) && { command: [process.execPath, '-e', ''] },
      },
      runs,
    );
    if (!keep) rmSync(input.path);
    measured.push([name, results]);
    const { seconds } = results.folded;
    row(
      `${name}, ${input.megabytes} MB`,
      ...[results.stock, results.bare, results.folded].map(cost),
      ratio(results.stock?.seconds, seconds),
      ratio(seconds, results.bare.seconds),
    );
  }

  const otherRow = startTable('Other commands', [
    'Input',
    'Command',
    'Cost',
    'Faster than stock',
    'Time of bare scan',
    'Time of `folded`',
    'Time of an idle Node',
  ]);
  const labels = {
    report: '`report`',
    leaks: '`leaks`',
    inuse: '`folded --metric inuse_space`',
    shared: '`leaks`, with `folded` on the other core',
    scans: 'Two bare scans at once',
    zstd: '`folded`, from zstd',
    unpacking: 'Unpacking the zstd alone',
    reading: 'Reading the file alone',
    once: '`folded`, on the recording itself',
    idle: 'An idle Node',
    thread: 'An idle Node with an idle thread',
  };
  for (const [name, results] of measured) {
    for (const [job, label] of Object.entries(labels).filter(([job]) => results[job])) {
      const { seconds } = results[job];
      otherRow(
        name,
        label,
        cost(results[job]),
        ratio(results.stock?.seconds, seconds),
        ratio(seconds, results.bare.seconds),
        ratio(seconds, results.folded.seconds),
        ratio(seconds, results.idle?.seconds),
      );
    }
  }
}
