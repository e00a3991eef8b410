// Runs one target's cases. It is a thread of its own, so that a hang or a memory limit can end it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';
import { LjprofError } from '@ljprof/base';
import { seededRandom } from '../test/support/random';
import { mutate } from './mutate';

const SLOW_MS = 5000;

async function main() {
  const { name, seed, first, cases, progress } = workerData;
  const { default: target } = createRequire(__filename)(`./${name}.js`);
  const seeds = target.seeds();
  const outcomes = { results: 0, errors: 0, faults: [] };
  for (let index = first; index < first + cases && outcomes.faults.length < 10; index++) {
    Atomics.store(progress, 0, index);
    // Each case has its own seed, so that one can be run again alone.
    const input = mutate(
      seeds,
      seededRandom(Math.imul(seed, 0x9e3779b1) + Math.imul(index, 0x85ebca6b)),
    );
    const start = Date.now();
    let fault;
    try {
      await target.run(input);
      outcomes.results++;
    } catch (error) {
      if (error instanceof LjprofError) outcomes.errors++;
      else fault = error?.stack ?? String(error);
    }
    if (Date.now() - start > SLOW_MS) fault ??= `took over ${SLOW_MS} ms`;
    if (fault === undefined) continue;
    mkdirSync('.cache/fuzz', { recursive: true });
    writeFileSync(`.cache/fuzz/${name}-${seed}-${index}.bin`, input);
    outcomes.faults.push(`case ${index}, saved in .cache/fuzz/: ${fault}`);
  }
  parentPort.postMessage(outcomes);
}

main();
