import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { longestStalls, ProfileMerger, totalOf } from '@ljprof/profile';
import {
  readProfile,
  readProfiles,
  recordProfile,
  topFunctions,
  watchProfiles,
} from '../../packages/node/src/library';
import { loopbackServers, received } from '../push/support';
import { commandPath, output } from '../support/command';
import { scratchFolder } from '../support/files';
import { until, useTarantool, WITHOUT_TRACING } from '../support/tarantool';
import { describeWith } from '../support/tools';

const sum = (values) => values.reduce((total, value) => total + value, 0);
const samplesIn = (windows) => sum(windows.map(({ profile }) => totalOf(profile)));
const namesIn = ({ profile }) => topFunctions(profile).map(({ frame }) => frame.functionName);
const ENGINES = [
  ['the sampler', {}],
  ['jit.profile', { inProcess: true }],
];

describeWith(['tarantool'], 'watching a real server', () => {
  const start = useTarantool();
  const startDenied = useTarantool('tarantool', { prefix: WITHOUT_TRACING });
  const serve = loopbackServers();
  const scratch = scratchFolder();
  const newFolder = () => mkdtempSync(join(scratch, 'w'));
  const stops = [];
  afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));

  function watching(addresses, options = {}) {
    const [windows, warnings, controller] = [[], [], new AbortController()];
    const all = {
      every: 0.2,
      signal: controller.signal,
      onWarning: (each) => warnings.push(each),
      ...options,
    };
    const ended = (async () => {
      for await (const window of watchProfiles(addresses, all)) windows.push(window);
    })();
    const stop = () => (controller.abort(), ended);
    stops.push(stop);
    function more(count, test = (window) => Boolean(window)) {
      const from = windows.length;
      return until(() => windows.slice(from).filter(test).length >= count, 'windows');
    }
    const said = (pattern) =>
      until(() => warnings.some(({ message }) => pattern.test(message)), String(pattern));
    return { windows, warnings, stop, more, said };
  }

  function command(...args) {
    const child = spawn(process.execPath, [commandPath(), 'watch', ...args]);
    const run = {
      child,
      stdout: '',
      stderr: '',
      status: once(child, 'close').then(([status]) => status),
    };
    for (const name of ['stdout', 'stderr']) child[name].on('data', (text) => (run[name] += text));
    stops.push(() => child.kill('SIGKILL'));
    return run;
  }

  test.each(ENGINES)(
    'with %s, windows follow one another, lose no sample, and leave nothing behind',
    async (_, options) => {
      const server = await start('watched.lua', 'idle');
      // jit.profile cannot place the ticks of compiled code that yields.
      await server.evaluate('jit.off() return true');
      const before = await server.state();
      const watch = watching(server.console, { ...options, every: 0.05, interval: 5 });
      await watch.more(1);
      const cpu = await server.evaluate(`local start = require('clock').thread()
      for _ = 1, 50 do spin(0.03) require('fiber').sleep(0.001) end return require('clock').thread() - start`);
      await watch.stop();

      const { windows } = watch;
      expect(windows.length).toBeGreaterThan(20);
      expect(windows.slice(1).map(({ startTime }) => startTime)).toEqual(
        windows.slice(0, -1).map(({ startTime, duration }) => startTime + duration),
      );
      // The kernel drops ticks of its profiling timer on a busy machine.
      const tolerance = 'inProcess' in options ? 0.4 : 0.1;
      expect(Math.abs((5 * samplesIn(windows)) / (1000 * cpu) - 1)).toBeLessThan(tolerance);
      const faults = windows
        .flatMap(({ profile }) => profile.warnings)
        .filter(({ code }) => code !== 'empty');
      expect([faults, watch.warnings]).toEqual([[], []]);
      expect(windows.flatMap(namesIn)).toContain('spin');
      // An idle jit.profile is released by the collector.
      await server.evaluate('collectgarbage() collectgarbage() return true');
      expect(await server.state()).toEqual(before);
    },
  );

  test('where tracing is denied, it says why, and gives way to a recording', async () => {
    const server = await startDenied('watched.lua');
    const watch = watching(server.console);
    await watch.said(/forbids tracing.*jit\.profile/);
    expect((await recordProfile(server.console, { seconds: 0.5 })).inputs[0].engine).toBe(
      'jit.profile',
    );
    await watch.said(/recording again/);
    await watch.more(2);
  });

  test('each request counts in one window', async () => {
    const server = await start('watched.lua', 'idle');
    const watch = watching(`ops:secret@unix/:${server.iproto}`, { every: 0.1 });
    await watch.more(2);
    await server.evaluate(`local link = require('net.box').connect('unix/:${server.iproto}')
      for _ = 1, 300 do link:ping() require('fiber').sleep(0.002) end return true`);
    await watch.stop();
    const counts = watch.windows.map(({ profile }) => profile.inputs[0].requests);
    // Connecting fetches the schema.
    expect(sum(counts) - 300).toBeGreaterThanOrEqual(0);
    expect(sum(counts) - 300).toBeLessThan(6);
    expect([counts[0], counts.filter((count) => count > 0).length > 3]).toEqual([0, true]);
  });

  test('it outlives a restart, and a dead server holds up no other', async () => {
    const [first, second] = [await start('watched.lua'), await start('watched.lua', 'idle')];
    const watch = watching([first.console, second.console, join(scratch, 'none.sock')]);
    const of =
      (server) =>
      ({ address }) =>
        address === server.console;
    await watch.more(2, of(first));
    first.child.kill('SIGKILL');
    await watch.said(/closed the connection; trying again/);
    await watch.more(3, of(second));
    rmSync(first.console);
    first.launch();
    await watch.said(/recording again, after a gap of/);
    await watch.more(2, of(first));
    expect(watch.warnings.filter(({ source }) => source.endsWith('none.sock'))).toHaveLength(1);
    // Their sockets have one name.
    expect(new Set(watch.windows.map(({ profile }) => profile.inputs[0].instance)).size).toBe(2);
  });

  test('windows go on while the server is stuck, and none comes twice afterwards', async () => {
    const server = await start('watched.lua', 'idle');
    const watch = watching(server.console);
    await watch.more(1);
    const frozen = server.evaluate('return freeze()');
    await watch.more(3, (window) => namesIn(window).includes('freeze'));
    writeFileSync(join(server.dir, 'thaw'), '');
    await frozen;
    await watch.more(3, (window) => !namesIn(window).includes('freeze'));
    const gaps = watch.windows
      .slice(1)
      .map(
        ({ startTime }, at) => startTime - watch.windows[at].startTime - watch.windows[at].duration,
      );
    expect(new Set(gaps)).toEqual(new Set([0]));
    const merger = new ProfileMerger(watch.windows[0].profile);
    for (const { profile } of watch.windows.slice(1)) merger.add(profile);
    const stalls = longestStalls(merger.finish()).filter(({ stack }) =>
      stack.some(({ name }) => name.startsWith('freeze')),
    );
    expect(stalls).toMatchObject([{ hasEnded: true }]);
    expect(watch.windows.every(({ profile }) => profile.inputs[0].complete)).toBe(true);
  });

  test("the server's file is emptied as it is read, and new code keeps its names", async () => {
    const server = await start('watched.lua', 'loading', '0.7');
    const watch = watching(server.console, { every: 0.05, interval: 2 });
    await watch.more(1);
    const folder = `/proc/${server.child.pid}/fd`;
    const isSamples = (path) => existsSync(path) && readlinkSync(path).includes('memfd:ljprof-');
    const file = readdirSync(folder)
      .map((name) => join(folder, name))
      .find(isSamples);
    let [last, rewinds] = [0, 0];
    await until(() => {
      const { size } = statSync(file);
      [last, rewinds] = [size, rewinds + Number(size < last)];
      return rewinds >= 5;
    });
    await watch.stop();
    expect(watch.warnings).toEqual([]);
    expect(watch.windows.every(({ profile }) => profile.inputs[0].complete)).toBe(true);
    const frames = watch.windows.flatMap(({ profile }) =>
      topFunctions(profile).map(({ frame }) => frame),
    );
    const jobs = frames.filter(({ file, line }) => /job_\d+\.lua$/.test(file) && line > 0);
    expect(jobs.length).toBeGreaterThan(20);
    expect(jobs.filter(({ file, functionName }) => !file.endsWith(`/${functionName}.lua`))).toEqual(
      [],
    );
  });

  test.each([
    ['the sampler', 'in place', {}, ''],
    ['the sampler', 'with moved lines', {}, '\n\n'],
    ['jit.profile', 'with moved lines', { inProcess: true }, '\n\n'],
  ])(
    'with %s, a file that is changed %s keeps its old text until it is loaded',
    async (_, __, options, shift) => {
      const server = await start('watched.lua');
      const path = join(server.dir, 'app.lua');
      const codeOf = (name) =>
        `local function ${name}()\n  spin(0.03)\n  return 1\nend\nrawset(_G, 'handle', ${name})\n`;
      const load = () =>
        server.evaluate(
          `jit.off() jit.flush() rawset(_G, 'kept', handle) dofile('${path}') return true`,
        );
      const has = (name) => (window) => namesIn(window).includes(name);
      writeFileSync(path, codeOf('before'));
      await load();
      const watch = watching(server.console, { ...options, interval: 4 });
      await watch.more(1, has('before'));
      writeFileSync(path, shift + codeOf('after'));
      await watch.more(4, has('before'));
      expect(watch.windows.some(has('after'))).toBe(false);
      await load();
      await watch.more(2, has('after'));
    },
  );

  test.each(ENGINES)('with %s, it does not lock out a recording', async (_, options) => {
    const server = await start('watched.lua');
    const watch = watching(server.console, options);
    await watch.more(1);
    const profile = await recordProfile(server.console, { ...options, seconds: 2, interval: 4 });
    expect([totalOf(profile) > 10, profile.duration >= 1900]).toEqual([true, true]);
    await watch.more(2, (window) => totalOf(window.profile) > 0);
    expect(
      watch.warnings.some(({ message }) => message.includes('another recording has taken')),
    ).toBe('inProcess' in options);
  });

  test('a store that was down gets every window once, with its own date', async () => {
    let isDown = true;
    const pyroscope = await serve((_, response) => isDown && response.writeHead(503).end());
    const server = await start('watched.lua');
    const watch = watching(server.console, { push: { url: pyroscope.url, service: 'shop' } });
    await watch.said(/cannot push to .* 503 .*; trying again/);
    await watch.more(4);
    isDown = false;
    await watch.said(/stored again/);
    await watch.stop();
    expect(received(pyroscope, 'samples:count')).toBe(samplesIn(watch.windows));
    expect(pyroscope.profiles.map(({ time }) => time)).toEqual(
      watch.windows.filter(({ profile }) => totalOf(profile) > 0).map(({ startTime }) => startTime),
    );
  });

  test('source that would dwarf the samples is not in every file, and each file still stands alone', async () => {
    const server = await start('watched.lua');
    const cold = Array.from({ length: 3000 }, (_, n) => `    cold_${n} = spin(${n}) -- hunter2`);
    const code = [
      'local function large()',
      "  if _G.never == 'hunter2' then",
      ...cold,
      '  end',
      '  spin(0.003)',
      '  return 1',
      'end',
    ];
    writeFileSync(join(server.dir, 'app.lua'), [...code, "rawset(_G, 'handle', large)"].join('\n'));
    await server.evaluate(`dofile('${server.dir}/app.lua') return true`);
    const folder = newFolder();
    const watch = watching(server.console, { output: folder });
    await watch.more(6, (window) => namesIn(window).includes('large'));
    await watch.stop();

    const paths = watch.windows
      .filter((window) => namesIn(window).includes('large'))
      .map(({ path }) => path);
    const texts = paths.map((path) => gunzipSync(readFileSync(path)).toString());
    expect(texts.filter((text) => text.includes('cold_7 '))).toHaveLength(1);
    expect(texts.filter((text) => text.includes('hunter2'))).toEqual([]);
    const lone = await readProfile(paths.at(-1));
    expect([namesIn({ profile: lone }).includes('large'), lone.warnings]).toEqual([true, []]);
    const merged = await readProfiles(folder, { jobs: 1 });
    expect(totalOf(merged)).toBe(samplesIn(watch.windows));
    expect(topFunctions(merged).filter(({ frame }) => frame.functionName === 'large')).toHaveLength(
      1,
    );
    expect(merged.sources.get(join(server.dir, 'app.lua'))).toContain('cold_7 ');
  });

  test('SIGTERM ends the current window, and the folder reads by the time of day', async () => {
    const server = await start('watched.lua');
    const folder = newFolder();
    const run = command(server.console, '-o', folder, '--every', '1');
    await until(() => run.stdout.split('\n').length > 2);
    const signalled = Date.now();
    run.child.kill('SIGTERM');
    expect([await run.status, run.stderr]).toEqual([0, '']);

    const names = readdirSync(folder).sort();
    const lines = run.stdout.trimEnd().split('\n');
    expect(lines.map((line) => line.split('  ').at(-1))).toEqual(
      names.map((name) => join(folder, name)),
    );
    const [second, last] = [
      await readProfile(join(folder, names[1])),
      await readProfile(join(folder, names.at(-1))),
    ];
    expect(last.startTime + last.duration).toBeGreaterThan(signalled - 20);
    const range = [0, second.duration]
      .map((time) => new Date(second.startTime + time).toISOString().slice(11))
      .join('..');
    expect(JSON.parse(output(['report', folder, '--range', range, '--json'])).samples).toBe(
      totalOf(second),
    );
  });

  test('--keep deletes its own old files, and no others', async () => {
    const server = await start('watched.lua', 'idle');
    const folder = newFolder();
    const foreign = ['console-20200101T000000.000Z+15s.ljprof', 'notes.txt'].map((name) =>
      join(folder, name),
    );
    await recordProfile(server.console, { seconds: 0.1, output: foreign[0] });
    writeFileSync(foreign[1], '');
    const watch = watching(server.console, { output: folder, keep: 1 });
    await watch.more(3);
    await until(() => watch.windows.slice(0, 3).every(({ path }) => !existsSync(path)));
    await watch.stop();
    expect([...foreign, watch.windows.at(-1).path].map((path) => existsSync(path))).toEqual([
      true,
      true,
      true,
    ]);
  });

  test('a login that is refused ends it with 1', async () => {
    const server = await start('watched.lua', 'idle');
    const run = command(`ops:wrong@unix/:${server.iproto}`);
    expect([await run.status, run.stderr]).toEqual([
      1,
      expect.stringContaining('cannot log in as ops'),
    ]);
  });

  test('a terminal gets the live table', async () => {
    const server = await start('watched.lua');
    const script = `
import os, pty, signal, sys
pid, terminal = pty.fork()
if pid == 0: os.execve(sys.argv[1], sys.argv[1:], {'TERM': 'xterm', 'NO_COLOR': '1'})
text = b''
while b'handle (' not in text: text += os.read(terminal, 65536)
os.kill(pid, signal.SIGINT)
print(text.decode(errors='replace'), 'status', os.waitpid(pid, 0)[1])`;
    const words = ['-c', script, process.execPath, commandPath(), 'watch', server.console];
    const screen = execFileSync('python3', words, { encoding: 'utf8', timeout: 60_000 });
    expect(screen).toMatch(
      /the last 15 s.*busy.*console\.sock.*Lua functions by total.*handle \(.*status 0/s,
    );
  });
});

test.each([
  [['--keep', '24'], 'with its unit'],
  [['--keep', '24h'], 'needs an output folder'],
  [['--service', 'shop'], 'both --url and --service'],
  [['-o', 'one.ljprof'], 'the output is a folder'],
  [['none.sock'], 'given twice'],
  [['--every', '0.02', '--interval', '50'], 'as long as the interval'],
])('watch with %j is a wrong call', (flags, message) => {
  const words = [commandPath(), 'watch', 'none.sock', ...flags];
  expect(() => execFileSync(process.execPath, words, { stdio: 'pipe', timeout: 30_000 })).toThrow(
    expect.objectContaining({ status: 2, message: expect.stringContaining(message) }),
  );
});
