// Heap snapshots: what the walk takes of a server, and how long a large snapshot takes to read.
// The agent times each slice by its thread's CPU clock, which other work on the machine barely moves.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cost, ljprof, measure, median, ROOT, startTable } from './measure.mjs';

const WORKLOAD = join(ROOT, 'bench', 'heap.lua');
const HUGE_TABLE = join(ROOT, 'bench', 'heap-table.lua');
const OBJECTS_IN_RECORD = 4;

function checked(report, records) {
  const { complete, holders } = report;
  if (
    !complete ||
    holders[0].path !== 'sessions' ||
    holders[0].objects < OBJECTS_IN_RECORD * records
  )
    throw new Error(`the snapshot is wrong: ${JSON.stringify(holders[0])}`);
  return report;
}

function kibibytes(pid, field) {
  return Number(
    new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1],
  );
}

const threadMilliseconds = (pid) =>
  Number(readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;

/** Starts a server, and calls `use` once it has made the file `ready` in its folder. */
async function withServer(binary, [script, ...args], ready, use) {
  const folder = mkdtempSync(join(tmpdir(), 'ljprof-bench-'));
  const [socket, file] = ['console.sock', 'heap.ljprof'].map((name) => join(folder, name));
  const server = spawn(binary, [script, folder, ...args], { stdio: 'ignore' });
  try {
    while (!existsSync(join(folder, ready))) {
      if (server.exitCode !== null) throw new Error(`${binary} has ended`);
      await sleep(50);
    }
    const command = ljprof('record', socket, '--heap', '--json', '-o', file);
    return await use({ pid: server.pid, folder, file, record: () => measure({ command }) });
  } finally {
    server.kill('SIGKILL');
    rmSync(folder, { recursive: true });
  }
}

const walkOnce = (binary, records, mode) =>
  withServer(binary, [WORKLOAD, records, mode], 'console.sock', async ({ pid, file, record }) => {
    // This resets the peak of resident memory.
    writeFileSync(`/proc/${pid}/clear_refs`, '5');
    const [resident, cpu] = [kibibytes(pid, 'VmRSS'), threadMilliseconds(pid)];
    const { objects, walk } = checked(JSON.parse((await record()).output()), records);
    const { duration } = JSON.parse(execFileSync('tar', ['-xzOf', file, 'manifest.json']));
    return {
      rate: objects / walk.cpu / 1000,
      longest: walk.longestSlice,
      share: (threadMilliseconds(pid) - cpu) / duration,
      resident: resident / 1024,
      growth: kibibytes(pid, 'VmHWM') / resident - 1,
    };
  });

async function benchWalk({ server = 'tarantool', runs }) {
  const row = startTable('The walk', [
    'JIT compiler',
    'Objects',
    'Millions a second of CPU',
    'Longest slice',
    'Share of the thread',
    'Resident',
    'Peak memory',
  ]);
  for (const [mode, records] of [
    ['compiled', 500_000],
    ['compiled', 100_000],
    ['compiled', 30_000],
    ['interpreted', 100_000],
  ]) {
    const results = [];
    while (results.length < Math.min(runs, 3)) results.push(await walkOnce(server, records, mode));
    const all = (field) => results.map((result) => result[field]);
    row(
      mode === 'compiled' ? 'on' : 'off',
      (OBJECTS_IN_RECORD * records).toLocaleString('en'),
      median(all('rate')).toFixed(2),
      `${Math.max(...all('longest')).toFixed(1)} ms`,
      `${Math.round(100 * median(all('share')))}%`,
      `${Math.round(median(all('resident')))} MiB`,
      `+${(100 * median(all('growth'))).toFixed(1)}%`,
    );
  }
}

async function benchTicks({ server = 'tarantool', runs }) {
  const row = startTable('Beside a table of ten million entries', ['Collector', 'Longest tick']);
  for (const [phase, steps] of Object.entries({ resting: 0, marking: 20 })) {
    const ticks = [];
    while (ticks.length < Math.min(runs, 3))
      await withServer(server, [HUGE_TABLE, steps], 'ready', async ({ folder, record }) => {
        await record();
        ticks.push(Number(readFileSync(join(folder, 'longest'), 'utf8')));
      });
    row(phase, `${Math.max(...ticks).toFixed(1)} ms`);
  }
}

async function benchReading() {
  const records = 5_000_000;
  const folder = mkdtempSync(join(tmpdir(), 'ljprof-bench-'));
  try {
    await measure({ command: ljprof('agent', '-o', join(folder, 'ljprof.lua')) });
    await measure({ command: ['luajit', WORKLOAD, folder, records] });
    const file = join(folder, 'heap.bin');
    const result = await measure({ command: ljprof('report', file, '--json') });
    const { objects } = checked(JSON.parse(result.output()), records);
    const row = startTable('Reading a snapshot', ['Objects', 'Stream', '`report`']);
    row(objects.toLocaleString('en'), `${Math.round(statSync(file).size / 1e6)} MB`, cost(result));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export default async function (context) {
  const { only = ['walk', 'ticks', 'reading'] } = context;
  if (only.includes('walk')) await benchWalk(context);
  if (only.includes('ticks')) await benchTicks(context);
  if (only.includes('reading')) await benchReading();
}
