// Throwaway servers for the benchmark.
import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { ROOT } from './measure.mjs';

/** `use` gets the console of a server. Each of `calls` gives a process its arguments, and the first is that server. */
async function withServer(binary, folder, calls, use) {
  const dir = mkdtempSync(join(tmpdir(), 'ljprof-bench-'));
  const socket = join(dir, 'console.sock');
  const cwd = join(ROOT, 'test-data', 'workloads', folder);
  const children = [];
  try {
    for (const args of calls(dir)) {
      children.push(
        spawn('sh', ['-c', 'ulimit -f 16000000; exec "$@"', 'sh', binary, ...args], {
          cwd,
          env: { ...process.env, PWD: cwd },
          stdio: 'ignore',
        }),
      );
      while (!existsSync(socket) && children[0].exitCode === null) await setTimeout(50);
    }
    return await use(socket);
  } finally {
    for (const child of children) child.kill('SIGKILL');
    rmSync(dir, { recursive: true });
  }
}

/** A server that handles requests flat out. */
export const withBusyServer = (binary, use) =>
  withServer(binary, 'tarantool', (dir) => [[join(ROOT, 'bench', 'server.lua'), dir]], use);

/** An incident, with its client if it has one. */
export const withIncident = (binary, name, use) =>
  withServer(
    binary,
    'incidents',
    (dir) => [[], ['client']].map((role) => ['serve.lua', dir, `${name}.lua`, ...role]),
    use,
  );
