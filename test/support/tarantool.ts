import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { commandPath } from './command';
import { evaluate } from './console';
import { scratchFolder, testData } from './files';

export async function until(condition, what = 'a condition') {
  for (const deadline = Date.now() + 30_000; !(await condition()); await sleep(25))
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
}

/** Gives `start(script, ...args)`, whose servers listen on Unix sockets and end with each test. */
export function useTarantool(binary = 'tarantool') {
  const root = scratchFolder();
  const children = [];
  afterEach(() => children.splice(0).forEach((child) => child.kill('SIGKILL')));

  return async function start(script, ...args) {
    const dir = mkdtempSync(join(root, 's'));
    const temporary = join(dir, 'tmp');
    mkdirSync(temporary);
    const cwd = testData('workloads', 'tarantool');
    function launch(...rest) {
      // A profiler that ran away would otherwise fill the disk.
      const limited = ['-c', 'ulimit -f 2000000; exec "$@"', 'sh', binary, script, dir, ...rest];
      const env = { ...process.env, PWD: cwd, TMPDIR: temporary };
      return children[children.push(spawn('sh', limited, { cwd, env, stdio: 'ignore' })) - 1];
    }
    const child = launch(...args);
    const console = join(dir, 'console.sock');
    await until(() => existsSync(console), 'the server');
    return {
      child,
      dir,
      temporary,
      console,
      iproto: join(dir, 'iproto.sock'),
      launch,
      evaluate: (lua) => evaluate(console, lua),
      /** What a recording must leave as it found it. */
      state: () =>
        evaluate(
          console,
          `local names = {}
          for name in pairs(_G) do table.insert(names, 'global ' .. name) end
          for _, f in pairs(require('fiber').info()) do
            if not f.name:find('^console') and f.name ~= 'main' then table.insert(names, 'fiber ' .. f.name) end
          end
          table.insert(names, 'jit ' .. tostring(jit.status()))
          table.sort(names) return names`,
        ),
    };
  };
}

/** `ljprof record`, which runs beside the test so that it can be signalled. */
export function startRecord(args, { env = {}, ...options } = {}) {
  const child = spawn(process.execPath, [commandPath(), 'record', ...args], {
    env: { ...process.env, ...env },
    ...options,
  });
  const text = (stream) =>
    stream
      .setEncoding('utf8')
      .toArray()
      .then((parts) => parts.join(''));
  const result = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]).then(
    ([[status], stdout, stderr]) => ({ status, stdout, stderr }),
  );
  return Object.assign(result, { child });
}
