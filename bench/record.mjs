// What recording costs a server that is working flat out: its throughput, and its longest pause.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { evaluate } from './inputs.mjs';
import { median, ROOT, startTable } from './measure.mjs';

const { recordProfile } = createRequire(import.meta.url)(ROOT);

const WINDOW_MS = 1500;
/** The machine's speed drifts, so there are many short pairs. */
const PAIRS_A_RUN = 4;

/** Requests a second, and the longest pause meanwhile. */
async function watch(socket) {
  const first = await evaluate(socket, 'return reading()');
  await setTimeout(WINDOW_MS);
  const last = await evaluate(socket, 'return reading()');
  const rate = (last.served - first.served) / (last.time - first.time);
  return { rate, pauseBefore: first.pause, pause: last.pause };
}

/** The pause covers starting, stopping and fetching too. */
async function watchRecorded(socket, mode) {
  await evaluate(socket, 'return reading()');
  const stop = new AbortController();
  let watching;
  function onProgress({ left }) {
    assert.ok(left > 0 || stop.signal.aborted, 'the recording ended while it was being watched');
    watching ??= watch(socket).finally(() => stop.abort());
  }
  await recordProfile(socket, { mode, maxSize: 2 ** 32, signal: stop.signal, onProgress });
  const { rate, pauseBefore, pause } = await watching;
  const after = await evaluate(socket, 'return reading()');
  return { rate, pause: Math.max(pauseBefore, pause, after.pause) };
}

export default async function run({ runs, server }) {
  if (!server)
    return console.log('\nRecording was not measured: give --server, a Tarantool with memprof.');
  const dir = mkdtempSync(join(tmpdir(), 'ljprof-bench-'));
  const socket = join(dir, 'console.sock');
  const limited = [
    '-c',
    'ulimit -f 16000000; exec "$@"',
    'sh',
    server,
    join(ROOT, 'bench', 'server.lua'),
    dir,
  ];
  const child = spawn('sh', limited, {
    cwd: join(ROOT, 'test-data', 'workloads', 'tarantool'),
    stdio: 'inherit',
  });
  try {
    while (!existsSync(socket) && child.exitCode === null) await setTimeout(50);
    await watch(socket);
    const row = startTable('Recording', [
      'Mode',
      'Throughput, of that unrecorded',
      'Middle half of the pairs',
      'Longest pause: median, most',
      'Unrecorded',
    ]);
    for (const mode of ['cpu', 'memory']) {
      const pairs = [];
      while (pairs.length < runs * PAIRS_A_RUN)
        pairs.push([await watch(socket), await watchRecorded(socket, mode)]);
      const shares = pairs
        .map(([plain, recorded]) => recorded.rate / plain.rate)
        .sort((a, b) => a - b);
      const percent = (share) => `${(100 * share).toFixed(0)}%`;
      const quartiles = [1, 3].map((at) => percent(shares[(at * shares.length) >> 2])).join(' to ');
      const pauses = (side) => {
        const all = pairs.map((pair) => 1000 * pair[side].pause);
        return `${median(all).toFixed(0)} ms, ${Math.max(...all).toFixed(0)} ms`;
      };
      row(mode, percent(median(shares)), quartiles, pauses(1), pauses(0));
    }
  } finally {
    child.kill('SIGKILL');
    rmSync(dir, { recursive: true });
  }
}
