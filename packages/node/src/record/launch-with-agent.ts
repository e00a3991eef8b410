import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { AGENT_SOURCE, luaLiteral, luaTable, type LuaValue } from '@ljprof/agent';

/**
 * Runs `tarantool` or `luajit` with the agent started before its script, for where it may not be traced.
 * Returns how it ended: `status N` or `signal N`.
 */
export async function launchWithAgent(
  program: string,
  [argv0, ...words]: readonly string[],
  options: Readonly<Record<string, LuaValue>>,
  signal: AbortSignal | undefined,
  keep: (samples: Uint8Array) => Promise<void>,
): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'ljprof-'));
  const [agent, path] = [join(folder, 'ljprof.lua'), join(folder, 'cpu.samples')];
  try {
    await writeFile(agent, AGENT_SOURCE);
    const start = `assert(loadstring(io.open(${luaLiteral(agent)}):read('*a'), '=ljprof/agent')().start(${luaTable({ ...options, path })}))`;
    const child = spawn(program, ['-e', start, ...words], { argv0, stdio: 'inherit' });
    const end = (): boolean => child.kill('SIGTERM');
    signal?.addEventListener('abort', end);
    const [status, name] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    signal?.removeEventListener('abort', end);
    await keep(await readFile(path).catch(() => new Uint8Array()));
    return status === null ? `signal ${constants.signals[name]}` : `status ${status}`;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
