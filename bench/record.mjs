// What recording costs a server that is working flat out: its throughput during and after, and its pauses.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { setTimeout } from 'node:timers/promises';
import { throughputInAlternation } from './alternation.mjs';
import { evaluate } from './inputs.mjs';
import { median, ROOT, startTable } from './measure.mjs';
import { withBusyServer, withIncident } from './servers.mjs';

const { recordProfile, topFunctions } = createRequire(import.meta.url)(ROOT);

const WINDOW_MS = 1500;
/** The machine's speed drifts, so there are many short rounds. */
const ROUNDS_A_RUN = 4;

const MODES = { default: {}, '--in-process': { inProcess: true }, '--memory': { mode: 'memory' } };
const IDLE_SECONDS = 5;
const SHORT_SECONDS = 30;

/**
 * Requests a second, and the longest pause meanwhile. The share of the time for which the thread was `working` on them
 * does not drift with the machine's speed.
 */
export async function watch(socket) {
  const first = await evaluate(socket, 'return reading()');
  await setTimeout(WINDOW_MS);
  const last = await evaluate(socket, 'return reading()');
  const rate = (last.served - first.served) / (last.time - first.time);
  const working = (last.cpu - first.cpu - last.waited + first.waited) / (last.time - first.time);
  return { rate, working, pauseBefore: first.pause, pause: last.pause };
}

/** The `pause` covers starting, stopping and fetching too, and the `steadyPause` does not. */
export async function watchRecorded(socket, options) {
  await evaluate(socket, 'return reading()');
  const stop = new AbortController();
  let watching;
  function onProgress({ left }) {
    assert.ok(left > 0 || stop.signal.aborted, 'the recording ended while it was being watched');
    watching ??= watch(socket).finally(() => stop.abort());
  }
  const limits = { maxSize: 2 ** 32, signal: stop.signal, onProgress };
  const { inputs } = await recordProfile(socket, { ...options, ...limits });
  const { rate, working, pauseBefore, pause } = await watching;
  const after = await evaluate(socket, 'return reading()');
  return {
    rate,
    working,
    steadyPause: pause,
    pause: Math.max(pauseBefore, pause, after.pause),
    stops: inputs[0].pauses,
  };
}

export const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** The share of a core that an idle server's main thread takes, with and without a recording. */
async function idleCost(socket) {
  await evaluate(socket, 'rest() return true');
  async function busy(wait) {
    const before = await evaluate(socket, 'return reading()');
    await wait();
    const after = await evaluate(socket, 'return reading()');
    return (after.cpu - before.cpu) / (after.time - before.time);
  }
  const plain = await busy(() => setTimeout(1000 * IDLE_SECONDS));
  const recorded = await busy(() => recordProfile(socket, { seconds: IDLE_SECONDS }));
  console.log(
    `\nAn idle server takes ${percent(plain)} of a core, and ${percent(recorded)} in a recording of ${IDLE_SECONDS} s.`,
  );
}

/** The sampler inherits the one core of the thread that starts it. */
async function measureOnOneCore(socket) {
  const pid = await evaluate(socket, "return require('tarantool').pid()");
  execFileSync('taskset', ['--cpu-list', '--pid', '0', String(pid)]);
  console.log(
    `\nThroughput in alternation on one core: ${await throughputInAlternation(socket, {})}`,
  );
}

async function measureCost(socket, runs) {
  await watch(socket);
  const row = startTable('Recording', [
    'Mode',
    'Throughput during',
    'Middle half of the rounds',
    'Time for requests',
    'Throughput after',
    'A stop: median, 99th percentile',
    'Longest pause: median, most',
    'The same, unrecorded',
  ]);
  for (const [name, options] of Object.entries(MODES)) {
    const rounds = [];
    while (rounds.length < runs * ROUNDS_A_RUN) {
      const before = await watch(socket);
      rounds.push({
        before,
        during: await watchRecorded(socket, options),
        after: await watch(socket),
      });
    }
    const sharesOf = (when) =>
      rounds.map((round) => round[when].rate / round.before.rate).sort((a, b) => a - b);
    const during = sharesOf('during');
    const pauses = (when) => {
      const all = rounds.map((round) => 1000 * round[when].pause);
      return `${median(all).toFixed(1)} ms, ${Math.max(...all).toFixed(1)} ms`;
    };
    const stops = (field) =>
      `${median(rounds.map((round) => round.during.stops[field])).toFixed(3)} ms`;
    row(
      name,
      percent(median(during)),
      [1, 3].map((at) => percent(during[(at * during.length) >> 2])).join(' to '),
      percent(median(rounds.map((round) => round.during.working / round.before.working))),
      percent(median(sharesOf('after'))),
      rounds[0].during.stops ? `${stops('median')}, ${stops('percentile99')}` : '',
      pauses('during'),
      pauses('before'),
    );
  }
  console.log(`\nThroughput in alternation: ${await throughputInAlternation(socket, {})}`);
  await idleCost(socket);
}

/** The shares of the thread's CPU, as sampled and by the program's own clock. */
async function measureShortRequests(socket) {
  const TRUTH = "local spent = truth() spent.all = 1e3 * require('clock').thread() return spent";
  let first;
  const onProgress = () => void (first ??= evaluate(socket, TRUTH));
  const profile = await recordProfile(socket, { seconds: SHORT_SECONDS, onProgress });
  const spent = await evaluate(socket, TRUTH);
  const [cpu, functions] = [spent.all - (await first).all, topFunctions(profile)];
  const samples = functions.reduce((sum, { self }) => sum + self, 0);
  const shareOf = (name) =>
    percent(
      (functions.find(({ frame }) => frame.name.split(' ')[0] === name)?.total ?? 0) / samples,
    );
  const headings = [
    'Calls of 30 µs',
    'A fiber that works for 2 ms',
    'Unattributed',
    'A stop, median',
  ];
  startTable('Short requests, against the truth', headings)(
    ...['quick', 'tidy'].map((name) => `${shareOf(name)} of ${percent(spent[name] / cpu)}`),
    shareOf('[unattributed]'),
    `${profile.inputs[0].pauses.median} ms`,
  );
}

export default async function run({ runs, server }) {
  if (!server)
    return console.log('\nRecording was not measured: give --server, a Tarantool with memprof.');
  await withIncident(server, 'short_calls', measureShortRequests);
  await withBusyServer(server, (socket) => measureCost(socket, runs));
  await withBusyServer(server, measureOnOneCore);
}
