// `ljprof folded`, and then other commands, beside the stock parser.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { constantReloading, largeHeap, onDisk, repeated, scatteredAddresses } from './inputs.mjs';
import { folded, leaks, report, stockParser } from './jobs.mjs';
import { compare, cost, ratio, startTable } from './measure.mjs';

const OTHER_COMMANDS = {
  report: '`report`',
  leaks: '`leaks`',
  inuse: '`folded --metric inuse_space`',
  zstd: '`folded`, from zstd',
};

function asZstd(input) {
  execFileSync('zstd', ['-qf', input.path]);
  return { ...input, path: `${input.path}.zst` };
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
  const row = startTable('Reading a dump', [
    'Input',
    'Stock parser',
    '`ljprof folded`',
    'Faster than stock',
  ]);
  for (const [name, make] of Object.entries(inputs)) {
    if (only && !only.includes(name)) continue;
    const input = onDisk(name, make());
    const stock = stockParser(input, peer);
    const results = await compare(
      {
        stock: stock && { ...stock, runs: name === 'small' ? runs : stockRuns },
        folded: folded(input),
        report: report(input),
        leaks: input.kind === 'memprof' && leaks(input),
        inuse:
          name === 'heap' && folded({ ...input, total: input.live }, '--metric', 'inuse_space'),
        zstd: name === 'cpu' && folded(asZstd(input)),
      },
      runs,
    );
    if (!keep) rmSync(input.path);
    measured.push([name, results]);
    row(
      `${name}, ${input.megabytes} MB`,
      cost(results.stock),
      cost(results.folded),
      ratio(results.stock?.seconds, results.folded.seconds),
    );
  }

  const otherRow = startTable('Other commands', [
    'Input',
    'Command',
    'Cost',
    'Faster than stock',
    'Time of `folded`',
  ]);
  for (const [name, results] of measured) {
    for (const [job, label] of Object.entries(OTHER_COMMANDS).filter(([job]) => results[job])) {
      const { seconds } = results[job];
      otherRow(
        name,
        label,
        cost(results[job]),
        ratio(results.stock?.seconds, seconds),
        ratio(seconds, results.folded.seconds),
      );
    }
  }
}
