// What `ljprof watch` takes: memory over thousands of windows, and CPU and memory with many servers. Linux only.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { evaluate } from './inputs.mjs';
import { ljprof, median, ROOT, startTable } from './measure.mjs';

const READINGS = [500, 1000, 2000, 3000];
const TICKS_A_SECOND = 100;
/** Makes the command write its heap's size, after a collection, to descriptor 3 at every SIGUSR2. */
const HEAP_PROBE = `import { writeSync } from 'node:fs';
  process.on('SIGUSR2', () => (gc(), writeSync(3, process.memoryUsage().heapUsed + '\\n')));`;

const textOf = (pid, name) => readFileSync(`/proc/${pid}/${name}`, 'utf8');
const bytesOf = (pid, field) =>
  1024 * new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(textOf(pid, 'status'))[1];
const samplerOf = ({ child: { pid } }) => Number(textOf(pid, `task/${pid}/children`));
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

function cpuSeconds(pid) {
  const fields = textOf(pid, 'stat').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_A_SECOND;
}

/** Runs `work` with servers of a workload, and a `watch` of them into a folder. */
async function watching(binary, count, [script, ...words], flags, work) {
  const root = mkdtempSync(join(tmpdir(), 'ljprof-bench-'));
  const servers = Array.from({ length: count }, (_, index) => {
    const dir = join(root, String(index));
    mkdirSync(dir);
    const child = spawn(
      'sh',
      ['-c', 'ulimit -f 200000; exec "$@"', 'sh', binary, script, dir, ...words],
      {
        cwd: join(ROOT, 'test-data', 'workloads', 'tarantool'),
        stdio: 'ignore',
      },
    );
    return { child, socket: join(dir, 'console.sock') };
  });
  let client;
  try {
    for (const { child, socket } of servers)
      while (!existsSync(socket)) {
        assert.equal(child.exitCode, null, `${binary} did not start`);
        await setTimeout(50);
      }
    const folder = join(root, 'windows');
    const [node, ...command] = ljprof(
      'watch',
      ...servers.map(({ socket }) => socket),
      '-o',
      folder,
      ...flags,
    );
    const probe = [
      '--expose-gc',
      '--import',
      `data:text/javascript,${encodeURIComponent(HEAP_PROBE)}`,
    ];
    client = spawn(node, [...probe, ...command], {
      env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
      stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
    });
    let windows = 0;
    createInterface({ input: client.stdout }).on('line', () => windows++);
    async function untilWindow(wanted) {
      while (windows < wanted) {
        assert.equal(client.exitCode, null, 'the watch has ended');
        await setTimeout(20);
      }
    }
    await work({ servers, client, folder, untilWindow });
    client.kill('SIGTERM');
    assert.deepEqual(await once(client, 'close'), [0, null]);
  } finally {
    for (const child of [client, ...servers.map((server) => server.child)]) child?.kill('SIGKILL');
    rmSync(root, { recursive: true, maxRetries: 5 });
  }
}

async function overManyWindows({ servers: [server], client, untilWindow }) {
  const row = startTable('Watching a server that keeps loading code', [
    'Windows',
    'Client',
    "Client's live heap",
    'Server',
    "Server's live Lua heap",
    'Sampler',
  ]);
  for (const windows of READINGS) {
    await untilWindow(windows);
    const resident = [client.pid, server.child.pid, samplerOf(server)].map((pid) =>
      bytesOf(pid, 'VmRSS'),
    );
    client.kill('SIGUSR2');
    const heap = Number((await once(client.stdio[3], 'data'))[0]);
    const luaHeap = await evaluate(
      server.socket,
      "collectgarbage() collectgarbage() return 1024 * collectgarbage('count')",
    );
    row(windows, ...[resident[0], heap, resident[1], luaHeap, resident[2]].map(megabytes));
  }
}

/** From the end of the first window to that of the third. */
async function steadyCost({ servers, client, folder, untilWindow }) {
  await untilWindow(servers.length);
  const pids = [client.pid, ...servers.map(samplerOf)];
  const [start, before] = [performance.now(), pids.map(cpuSeconds)];
  await untilWindow(3 * servers.length);
  const seconds = (performance.now() - start) / 1000;
  const [own, ...samplers] = pids.map(
    (pid, at) => (100 * (cpuSeconds(pid) - before[at])) / seconds,
  );
  const files = readdirSync(folder).filter((name) => name.endsWith('.ljprof'));
  return [
    `${own.toFixed(1)}%, ${megabytes(bytesOf(client.pid, 'VmHWM'))}`,
    `${median(samplers).toFixed(1)}%, ${megabytes(median(pids.slice(1).map((pid) => bytesOf(pid, 'RssAnon'))))}`,
    `${(median(files.map((name) => statSync(join(folder, name)).size)) / 1000).toFixed(1)} kB`,
  ];
}

export default async function run({ server = 'tarantool' }) {
  const shortWindows = ['--every', '0.02', '--interval', '2', '--keep', '5s'];
  await watching(server, 1, ['watched.lua', 'loading', '0.5'], shortWindows, overManyWindows);

  const row = startTable('Watching in windows of 15 s', [
    'Servers',
    'Client: of one core, peak memory',
    'Each sampler: of one core, own memory',
    'Each file',
  ]);
  for (const [title, count, workload, flags = []] of [
    ['1, working flat out', 1, [join(ROOT, 'bench', 'server.lua')]],
    // At the default interval, 50 samplers on one small machine would leave the client no core.
    [
      '50, each 0.5% busy, `--interval 100`',
      50,
      ['watched.lua', 'steady', '0.005'],
      ['--interval', '100'],
    ],
  ])
    await watching(server, count, workload, flags, async (watch) =>
      row(title, ...(await steadyCost(watch))),
    );
}
