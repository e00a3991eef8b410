// What `record --wall` costs among 10,000 fibers, and how near the shares of waits and the lengths of stalls come.
import { createRequire } from 'node:module';
import { setTimeout } from 'node:timers/promises';
import { throughputInAlternation } from './alternation.mjs';
import { evaluate } from './inputs.mjs';
import { median, ROOT, startTable } from './measure.mjs';
import { percent, watch, watchRecorded } from './record.mjs';
import { withBusyServer, withIncident } from './servers.mjs';

const { filterProfile, recordProfile, topFunctions } = createRequire(import.meta.url)(ROOT);

const ENGINES = { 'From outside': {}, '`--in-process`': { inProcess: true } };
const PAIRS_A_RUN = 2;
/** One fiber in ten wakes once a second, and the rest have nothing to do. */
const CROWD = `local fiber = require('fiber') local never = fiber.cond()
  for index = 1, 10000 do
    fiber.create(function()
      if index % 10 > 0 then never:wait() end
      fiber.sleep(index / 10000)
      while true do fiber.sleep(1) end
    end)
  end
  return true`;

async function measureCost(socket, runs) {
  await evaluate(socket, CROWD);
  await watch(socket);
  const headings = [
    'Throughput, of that unrecorded',
    'Time for requests',
    'Longest pause: median, most',
    'Unrecorded',
  ];
  const row = startTable('`--wall` among 10,000 fibers', ['Sampled', ...headings]);
  for (const [name, options] of Object.entries(ENGINES)) {
    const pairs = [];
    while (pairs.length < runs * PAIRS_A_RUN)
      pairs.push([await watch(socket), await watchRecorded(socket, { ...options, wall: true })]);
    const pauses = (all) =>
      `${(1000 * median(all)).toFixed(1)} ms, ${(1000 * Math.max(...all)).toFixed(1)} ms`;
    const kept = (field) =>
      percent(median(pairs.map(([plain, recorded]) => recorded[field] / plain[field])));
    row(
      name,
      kept('rate'),
      kept('working'),
      pauses(pairs.map(([, recorded]) => recorded.steadyPause)),
      pauses(pairs.map(([plain]) => plain.pause)),
    );
  }
  console.log(
    `\nThroughput in alternation: ${await throughputInAlternation(socket, { wall: true })}`,
  );
}

/** In the process, a wait has a range. */
function shareOf(profile, wait, whole) {
  const totalOf = (some, name) =>
    topFunctions(some).find(({ frame }) => name.test(frame.name))?.total ?? 0;
  const sure = filterProfile(profile, { ignore: 'or running' });
  const shares = [sure, profile].map((each) =>
    percent(totalOf(each, wait) / totalOf(profile, whole)),
  );
  return [...new Set(shares)].join(' to ');
}

async function lockShare(socket, options) {
  while ((await evaluate(socket, 'return box.stat.net().REQUESTS.total')) < 20)
    await setTimeout(100);
  const profile = await recordProfile(socket, { ...options, wall: true, seconds: 3 });
  return shareOf(profile, /^channel:put/, /^checkout/);
}

async function walShare(socket, options) {
  await evaluate(socket, 'return truth()');
  const profile = await recordProfile(socket, { ...options, wall: true, seconds: 30 });
  const { writing } = await evaluate(socket, 'return truth()');
  return `${shareOf(profile, /^(box\.internal\.|\[C\] )replace$/, /^save/)} of ${percent(writing)}`;
}

/** The server's first four stalls come two seconds apart. */
async function stallErrors(socket, options) {
  const stop = new AbortController();
  const recording = recordProfile(socket, { ...options, signal: stop.signal });
  let truth = {};
  while (!truth.resolve)
    truth = await setTimeout(500).then(() => evaluate(socket, 'return truth()'));
  await setTimeout(100);
  stop.abort();
  const [{ stalls }] = (await recording).inputs;
  const lengths = stalls
    .slice(0, 4)
    .sort((a, b) => a.start - b.start)
    .map(({ start, end }) => end - start);
  return ['rebuild', 'report', 'tidy', 'resolve'].map(
    (name, at) => `${lengths[at]?.toFixed(0)} of ${truth[name]} ms`,
  );
}

export default async function run({ runs, server = 'tarantool' }) {
  await withBusyServer(server, (socket) => measureCost(socket, runs));
  const row = startTable('Waits and stalls, against the truth', [
    'Sampled',
    'Share at the lock, of 87.5%',
    'Share of short writes',
    'Lua',
    'SQL',
    'Collector',
    'Blocking call',
  ]);
  for (const [name, options] of Object.entries(ENGINES))
    row(
      name,
      await withIncident(server, 'queue_at_lock', (socket) => lockShare(socket, options)),
      await withIncident(server, 'short_waits', (socket) => walShare(socket, options)),
      ...(await withIncident(server, 'stalls', (socket) => stallErrors(socket, options))),
    );
}
