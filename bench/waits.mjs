// What `record --wall` costs among 10,000 fibers, and how near the shares of waits and the lengths of stalls come.
import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { evaluate } from './inputs.mjs';
import { median, ROOT, startTable } from './measure.mjs';
import { watch, watchRecorded } from './record.mjs';

const { recordProfile, topFunctions } = createRequire(import.meta.url)(ROOT);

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

/** `use` gets the console of a server. Each of `calls` gives a process its arguments, and the first is that server. */
async function withServer(binary, folder, calls, use) {
  const dir = mkdtempSync(join(tmpdir(), 'ljprof-bench-'));
  const socket = join(dir, 'console.sock');
  const cwd = join(ROOT, 'test-data', 'workloads', folder);
  const children = [];
  try {
    for (const args of calls(dir)) {
      children.push(
        spawn(binary, args, { cwd, env: { ...process.env, PWD: cwd }, stdio: 'ignore' }),
      );
      while (!existsSync(socket) && children[0].exitCode === null) await setTimeout(50);
    }
    return await use(socket);
  } finally {
    for (const child of children) child.kill('SIGKILL');
    rmSync(dir, { recursive: true });
  }
}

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
    const shareOf = (field) =>
      `${(100 * median(pairs.map(([plain, recorded]) => recorded[field] / plain[field]))).toFixed(1)}%`;
    row(
      name,
      shareOf('rate'),
      shareOf('working'),
      pauses(pairs.map(([, recorded]) => recorded.steadyPause)),
      pauses(pairs.map(([plain]) => plain.pause)),
    );
  }
}

async function lockShare(socket, options) {
  while ((await evaluate(socket, 'return box.stat.net().REQUESTS.total')) < 20)
    await setTimeout(100);
  const functions = topFunctions(
    await recordProfile(socket, { ...options, wall: true, seconds: 3 }),
  );
  const totalOf = (name) => functions.find(({ frame }) => frame.name.startsWith(name)).total;
  return `${((100 * totalOf('channel:put')) / totalOf('checkout')).toFixed(1)}%`;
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
  await withServer(
    server,
    'tarantool',
    (dir) => [[join(ROOT, 'bench', 'server.lua'), dir]],
    (socket) => measureCost(socket, runs),
  );
  const row = startTable('Waits and stalls, against the truth', [
    'Sampled',
    'Share at the lock, of 87.5%',
    'Lua',
    'SQL',
    'Collector',
    'Blocking call',
  ]);
  const incident =
    (name, ...client) =>
    (dir) =>
      [[], ...client].map((role) => ['serve.lua', dir, `${name}.lua`, ...role]);
  for (const [name, options] of Object.entries(ENGINES))
    row(
      name,
      await withServer(server, 'incidents', incident('queue_at_lock', ['client']), (socket) =>
        lockShare(socket, options),
      ),
      ...(await withServer(server, 'incidents', incident('stalls'), (socket) =>
        stallErrors(socket, options),
      )),
    );
}
