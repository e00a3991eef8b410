// The sampler's cost, measured faster than the machine's speed drifts: it is suspended in every other short window.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setTimeout } from 'node:timers/promises';
import { evaluate } from './inputs.mjs';
import { median, ROOT } from './measure.mjs';

const { recordProfile } = createRequire(import.meta.url)(ROOT);

const [PAIRS, WINDOW_MS, WARM_UP_MS, SETTLE_MS] = [200, 130, 3000, 10];

async function rateOf(socket) {
  const first = await evaluate(socket, 'return reading()');
  await setTimeout(WINDOW_MS);
  const last = await evaluate(socket, 'return reading()');
  return (last.served - first.served) / (last.time - first.time);
}

/** The median throughput while the sampler runs, as a share of that while it does not, with its 95% interval. */
export async function throughputInAlternation(socket, options) {
  const stop = new AbortController();
  const recording = recordProfile(socket, { ...options, seconds: 600, signal: stop.signal });
  await setTimeout(WARM_UP_MS);
  const pid = await evaluate(socket, "return require('tarantool').pid()");
  const sampler = Number(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'));
  const shares = [];
  while (shares.length < PAIRS) {
    const sampled = await rateOf(socket);
    process.kill(sampler, 'SIGSTOP');
    await setTimeout(SETTLE_MS);
    // A sampler that was suspended within a stop holds the thread.
    if (/TracerPid:\s0/.test(readFileSync(`/proc/${pid}/status`, 'utf8')))
      shares.push(sampled / (await rateOf(socket)));
    process.kill(sampler, 'SIGCONT');
    await setTimeout(SETTLE_MS);
  }
  stop.abort();
  await recording;
  shares.sort((a, b) => a - b);
  const [low, high] = [-1, 1].map(
    (side) => shares[Math.round(PAIRS / 2 + side * Math.sqrt(PAIRS))],
  );
  return `${(100 * median(shares)).toFixed(1)}% (${(100 * low).toFixed(1)}% to ${(100 * high).toFixed(1)}%)`;
}
