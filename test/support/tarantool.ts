import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { commandPath } from './command';
import { evaluate } from './console';
import { ROOT, scratchFolder, testData } from './files';

export async function until(condition, what = 'a condition', seconds = 30) {
  for (const deadline = Date.now() + 1000 * seconds; !(await condition()); await sleep(25))
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
}

/** Debian's, and the one that TARANTOOL names. */
export const TARANTOOLS = ['tarantool', ...(process.env.TARANTOOL ? [process.env.TARANTOOL] : [])];

/** Put before a command, these words run it where ptrace fails. */
export const WITHOUT_TRACING = ['luajit', join(ROOT, 'test', 'support', 'deny-tracing.lua')];

export const childrenOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);

/** `start` for test-data/workloads/incidents: it takes an incident's name, and starts its load too. */
export function useIncidents(binary = 'tarantool', prefix = []) {
  const start = useTarantool(binary, { folder: 'incidents', prefix });
  return async function serve(name) {
    const server = await start('serve.lua', `${name}.lua`);
    server.launch(`${name}.lua`, 'client');
    return server;
  };
}

/** Gives `start(script, ...args)`, whose servers listen on Unix sockets and end with each test. */
export function useTarantool(binary = 'tarantool', { folder = 'tarantool', prefix = [] } = {}) {
  const root = scratchFolder();
  const children = [];
  afterEach(() => children.splice(0).forEach((child) => child.kill('SIGKILL')));

  return async function start(script, ...args) {
    const dir = mkdtempSync(join(root, 's'));
    const temporary = join(dir, 'tmp');
    mkdirSync(temporary);
    const cwd = testData('workloads', folder);
    function launch(...rest) {
      // A profiler that ran away would otherwise fill the disk.
      const limited = [
        '-c',
        'ulimit -f 2000000; exec "$@"',
        'sh',
        ...prefix,
        binary,
        script,
        dir,
        ...rest,
      ];
      const env = { ...process.env, PWD: cwd, TMPDIR: temporary };
      return children[children.push(spawn('sh', limited, { cwd, env, stdio: 'ignore' })) - 1];
    }
    const child = launch(...args);
    const console = join(dir, 'console.sock');
    // The socket exists a moment before it listens, and a server that is stuck gives no answer.
    await until(
      () =>
        readFileSync('/proc/net/unix', 'utf8')
          .split('\n')
          .some((line) => line.endsWith(console) && line.includes(' 00010000 ')),
      'the server',
      100,
    );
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
          for name in pairs(debug.getregistry()) do
            if tostring(name):find('ljprof') then table.insert(names, 'registry ' .. name) end
          end
          table.insert(names, 'jit ' .. tostring(jit.status()))
          table.sort(names) return names`,
        ),
    };
  };
}

/** `ljprof record`, which runs beside the test so that it can be signalled. */
export function startRecord(args, { env = {}, prefix = [], ...options } = {}) {
  const [program, ...words] = [...prefix, process.execPath, commandPath(), 'record', ...args];
  const child = spawn(program, words, {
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
