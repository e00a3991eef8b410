// How time and memory grow with the input. Large inputs go through a pipe, and never to disk.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { setTimeout } from 'node:timers/promises';
import { largeHeap, onDisk, recording, repeated } from './inputs.mjs';
import { folded, report } from './jobs.mjs';
import { compare, cost, ljprof, ratio, startTable } from './measure.mjs';

const piped = (input) => ({
  ...folded({ ...input, path: '-' }),
  feed: (stdin) => pipeline(input.pieces(), stdin),
});

/** `events` into a reader that rests after each chunk. */
function slowlyRead(times) {
  const { allocations, reallocations, frees } = recording('tarantool/mem-killed').expected;
  return {
    command: ljprof(
      'events',
      onDisk(`events-${times}`, repeated('tarantool/mem-killed', times)).path,
    ),
    async drain(stdout) {
      let lines = 0;
      for await (const chunk of stdout) {
        for (let at = -1; (at = chunk.indexOf(0x0a, at + 1)) >= 0;) lines++;
        await setTimeout(2);
      }
      return lines;
    },
    check: (lines) => assert.equal(lines, times * (allocations + reallocations + frees)),
  };
}

export default async function run({ runs, seed }) {
  const row = startTable('Scale', ['Case', 'Smaller', 'Larger', 'Time', 'Memory']);
  async function grow(label, smaller, larger, caseRuns) {
    const results = await compare({ smaller, larger }, Math.min(runs, caseRuns));
    const growth = (field) => ratio(results.larger[field], results.smaller[field]);
    row(label, cost(results.smaller), cost(results.larger), growth('seconds'), growth('megabytes'));
  }
  const cpu = (times) => piped(repeated('tarantool/cpu-killed', times));
  const churn = (times) => piped(repeated('tarantool/mem-killed', times));

  await grow('cpu on standard input, 260 MB and 2.6 GB', cpu(40), cpu(400), 3);
  await grow('churn on standard input, 260 MB and 2.6 GB', churn(40), churn(400), 3);
  await grow('cpu on standard input, 520 MB and 5.2 GB', cpu(80), cpu(800), 1);

  const heaps = [2e6, 2e7].map((blocks) => onDisk(`heap-${blocks}`, largeHeap(blocks, seed)));
  await grow('`folded`, 2 and 20 million live blocks', ...heaps.map((heap) => folded(heap)), 3);
  await grow('`report`, 2 and 20 million live blocks', ...heaps.map(report), 3);
  for (const { path } of heaps) rmSync(path);

  await grow('`events` into a slow reader, 8 MB and 67 MB', slowlyRead(1), slowlyRead(10), 1);
}
