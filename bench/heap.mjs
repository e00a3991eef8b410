// Heap snapshots: what the walk takes of a server, and how long a large snapshot takes to read.
// The agent times each slice by its thread's CPU clock, which other work on the machine barely moves.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cost, ljprof, measure, median, ROOT, startTable } from './measure.mjs';

const WORKLOAD = join(ROOT, 'bench', 'heap.lua');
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

async function walkOnce(binary, records, mode) {
  const folder = mkdtempSync(join(tmpdir(), 'ljprof-bench-'));
  const [socket, file] = ['console.sock', 'heap.ljprof'].map((name) => join(folder, name));
  const server = spawn(binary, [WORKLOAD, folder, records, mode], { stdio: 'ignore' });
  try {
    while (!existsSync(socket)) {
      if (server.exitCode !== null) throw new Error(`${binary} has ended`);
      await sleep(50);
    }
    // This resets the peak of resident memory.
    writeFileSync(`/proc/${server.pid}/clear_refs`, '5');
    const [resident, cpu] = [kibibytes(server.pid, 'VmRSS'), threadMilliseconds(server.pid)];
    const { output } = await measure({
      command: ljprof('record', socket, '--heap', '--json', '-o', file),
    });
    const { objects, walk } = checked(JSON.parse(output()), records);
    const { duration } = JSON.parse(execFileSync('tar', ['-xzOf', file, 'manifest.json']));
    return {
      rate: objects / walk.cpu / 1000,
      longest: walk.longestSlice,
      share: (threadMilliseconds(server.pid) - cpu) / duration,
      growth: kibibytes(server.pid, 'VmHWM') / resident - 1,
    };
  } finally {
    server.kill('SIGKILL');
    rmSync(folder, { recursive: true });
  }
}

async function benchWalk({ server = 'tarantool', runs }) {
  const row = startTable('The walk', [
    'JIT compiler',
    'Objects',
    'Millions a second of CPU',
    'Longest slice',
    'Share of the thread',
    'Peak memory',
  ]);
  for (const [mode, records] of [
    ['compiled', 500_000],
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
      `+${(100 * median(all('growth'))).toFixed(1)}%`,
    );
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
  const { only = ['walk', 'reading'] } = context;
  if (only.includes('walk')) await benchWalk(context);
  if (only.includes('reading')) await benchReading();
}
