// Recording with no connection: by a process's id, a launched program, and the agent.
import { execFileSync, spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readProfile, recordProfile } from '../../packages/node/src/library';
import { output } from '../support/command';
import { folderForEachTest } from '../support/files';
import { childrenOf, startRecord, TARANTOOLS, until } from '../support/tarantool';
import { describeWith } from '../support/tools';
import { expectNear, stacksOf } from './support';

const NOBODY = 65534;
const WORK = `local function leaf(n) local t = {} for i = 1, n do t[i] = i % 7 end return #t end
local function varied(...) return 1 + leaf(select('#', ...) * 300) end
local object = setmetatable({}, {__index = function(_, n) return 1 + varied(n, n) end})
local function work() return 1 + select(2, pcall(function() return 1 + object[1] end)) end
local start = os.clock() while os.clock() < start + 0.7 do for i = 1, 50 do work() end end`;

for (const binary of [...TARANTOOLS, 'luajit'])
  describeWith([binary], `a script in ${binary}`, () => {
    const cwd = folderForEachTest();

    test.each(['on', 'off'])(
      'has its whole stack through pcall, a metamethod and a vararg function, with the JIT %s',
      async (mode) => {
        writeFileSync(join(cwd, 'app.lua'), `jit.${mode}() ${WORK}`);
        await startRecord(['--interval', '1', '-o', 'run.ljprof', '--', binary, 'app.lua'], {
          cwd,
        });
        // A program starts before its VM can be read.
        const profile = await readProfile(join(cwd, 'run.ljprof'), { range: '200ms..' });
        const { count } = await stacksOf(profile);
        const whole =
          /^main chunk \(app\.lua:0\)(;[^;]*:4\)){2};object\.__index \(app\.lua:3\);varied \(app\.lua:2\);leaf /;
        expect(count(whole)).toBeGreaterThan(100);
        expect(count(whole)).toBeGreaterThan(0.98 * count(/leaf /));
        expect(count(/unattributed/)).toBeLessThanOrEqual(count(/^/) / 100);
      },
    );

    test('does not give the time of short work between sleeps to long work', async () => {
      const program = `jit.off() local ffi = require('ffi') ffi.cdef('int nap(int) asm("usleep");')
        local function spin(count) for i = 1, count do end end
        local function short() spin(2e4) end
        local function long() spin(1e6) end
        while os.clock() < 0.8 do for i = 1, 50 do short() ffi.C.nap(150) end long() end`;
      writeFileSync(join(cwd, 'app.lua'), program);
      await startRecord(['--interval', '2', '-o', 'run.ljprof', '--', binary, 'app.lua'], { cwd });
      const { share } = await stacksOf(await readProfile(join(cwd, 'run.ljprof')));
      expect(share(/;long /)).toBeGreaterThan(0.2);
      expect(share(/;long /)).toBeLessThan(0.7);
    });

    test('has the native frames of a library that it has only just loaded', async () => {
      const program = `local ffi = require('ffi') ffi.cdef('long crc32(long, const char *, int);')
        while os.clock() < 0.15 do end
        local zlib, text = ffi.load('libz.so.1'), ('x'):rep(1e6)
        while os.clock() < 0.75 do zlib.crc32(0, text, #text) end`;
      writeFileSync(join(cwd, 'app.lua'), program);
      await startRecord(['--interval', '1', '-o', 'run.ljprof', '--', binary, 'app.lua'], { cwd });
      const { share } = await stacksOf(await readProfile(join(cwd, 'run.ljprof')));
      expect(share(/;crc32/)).toBeGreaterThan(0.5);
    });

    test('does not give a frequent system call the time of the code between', async () => {
      // The same calls are made twice: apart from the work, and in the midst of it.
      const program = `jit.off() local function step() end
        local function work() for i = 1, 3000 do step() end end
        local function apart() for i = 1, 2000 do work() end for i = 1, 2000 do os.clock() end end
        local function mixed() for i = 1, 2000 do work() os.clock() end end
        while os.clock() < 2 do apart() mixed() end`;
      writeFileSync(join(cwd, 'app.lua'), program);
      await startRecord(['--interval', '1', '-o', 'run.ljprof', '--', binary, 'app.lua'], { cwd });
      const { count } = await stacksOf(await readProfile(join(cwd, 'run.ljprof')));
      const [apart, mixed] = ['apart', 'mixed'].map(
        (name) => count(new RegExp(`;${name} .*;os\\.clock`)) / count(new RegExp(`;${name} `)),
      );
      expectNear(mixed, apart, 0.04);
    });

    test('samples the start of rare, short work like its end, and not the sleep after it', async () => {
      const program = `jit.off() local ffi = require('ffi') ffi.cdef('int nap(int) asm("usleep");')
        local function first() for i = 1, 5e4 do end end
        local function second() for i = 1, 5e4 do end end
        local function rest() ffi.C.nap(6000) end
        while os.clock() < 0.4 do first() second() rest() end`;
      writeFileSync(join(cwd, 'app.lua'), program);
      await startRecord(['--interval', '1', '-o', 'run.ljprof', '--', binary, 'app.lua'], { cwd });
      const { count } = await stacksOf(await readProfile(join(cwd, 'run.ljprof')));
      const work = count(/;(first|second) /);
      expectNear(count(/;first /) / work, 0.5, 0.1);
      expect(count(/;rest /)).toBeLessThan(0.1 * work);
    });

    test('gives work in the kernel its share', async () => {
      const program = `jit.off() local ffi = require('ffi')
        ffi.cdef('void *map(void *, size_t, int, int, int, long) asm("mmap"); int unmap(void *, size_t) asm("munmap");')
        local function kernel() ffi.C.unmap(ffi.C.map(nil, 2 ^ 20, 3, 0x8022, -1, 0), 2 ^ 20) end
        local function lua() for i = 1, 1e5 do end end
        local spent = 0
        while os.clock() < 3 do local start = os.clock() kernel() spent = spent + os.clock() - start lua() end
        print(spent / 3)`;
      writeFileSync(join(cwd, 'app.lua'), program);
      const args = ['--interval', '4', '-o', 'run.ljprof', '--', binary, 'app.lua'];
      const { stdout } = await startRecord(args, { cwd });
      const { share } = await stacksOf(await readProfile(join(cwd, 'run.ljprof')));
      expectNear(share(/;kernel /), parseFloat(stdout), 0.07);
    });

    test('has the caller of a table once', async () => {
      const program = `jit.off() local callable = setmetatable({}, {__call = function() end})
        local function caller() for i = 1, 1e5 do callable() end end
        while os.clock() < 0.4 do caller() end`;
      writeFileSync(join(cwd, 'app.lua'), program);
      await startRecord(['--interval', '1', '-o', 'run.ljprof', '--', binary, 'app.lua'], { cwd });
      const { count } = await stacksOf(await readProfile(join(cwd, 'run.ljprof')));
      expect(count(/;caller /)).toBeGreaterThan(100);
      expect(count(/;caller [^;]*;caller /)).toBe(0);
    });

    test('has no time on a line that the interpreter jumps over', async () => {
      const program = `jit.off() local s, never = 0, false
        while os.clock() < 0.5 do for i = 1, 1000 do if never then
        s = 0
        end s = s + 1 s = s % 7 end end`;
      writeFileSync(join(cwd, 'app.lua'), program);
      await startRecord(['--interval', '1', '-o', 'run.ljprof', '--', binary, 'app.lua'], { cwd });
      const listing = output(['source', 'run.ljprof', '--source-root', '.'], { cwd });
      expect(listing).toMatch(/% +4 +end s = s \+ 1/);
      expect(listing).not.toMatch(/% +3 +s = 0/);
    });

    test('keeps its streams, its arguments and its environment, and its failure is reported', async () => {
      writeFileSync(
        join(cwd, 'app.lua'),
        `print(io.read(), arg[1], os.getenv('WORD')) io.stderr:write('to stderr') os.exit(7)`,
      );
      const run = startRecord(['-o', 'run.ljprof', '--', binary, 'app.lua', "é ']]"], {
        cwd,
        env: { WORD: 'x=y' },
      });
      run.child.stdin.end('typed\n');
      expect(await run).toEqual({
        status: 1,
        stdout: expect.stringMatching(/^typed\té '\]\]\tx=y\nrun\.ljprof/),
        stderr: expect.stringMatching(/to stderr[^]*exited with status 7/),
      });
    });

    test.each([
      [false, ''],
      [false, 'os.exit(0)'],
      [true, ''],
      [true, 'os.exit(0)'],
    ])(
      'ends when it would have with the agent, whose file is whole (in_process: %s, then "%s")',
      async (inProcess, end) => {
        writeFileSync(join(cwd, 'ljprof.lua'), output(['agent']));
        const begin = `assert(dofile('ljprof.lua').start({path = 'cpu.samples', seconds = 600, in_process = ${inProcess}}))`;
        writeFileSync(join(cwd, 'app.lua'), `jit.off() ${begin} ${WORK} ${end}`);
        execFileSync(binary, ['app.lua'], { cwd, timeout: 60_000 });
        const profile = await readProfile(join(cwd, 'cpu.samples'));
        expect(profile.inputs[0]).toMatchObject({
          complete: true,
          engine: inProcess ? 'jit.profile' : 'sampler',
        });
        expect((await stacksOf(profile)).share(/varied \(app\.lua:2\);leaf /)).toBeGreaterThan(0.5);
      },
    );
  });

describeWith(['luajit'], 'a process by its id', () => {
  const cwd = folderForEachTest();
  const children = [];
  afterEach(() => children.splice(0).forEach((child) => child.kill('SIGKILL')));
  function start(program, words, options) {
    children.push(spawn(program, words, { cwd: '/', stdio: 'ignore', ...options }));
    return children.at(-1).pid;
  }

  test('keeps both ends of a deep stack', async () => {
    const pid = start('luajit', [
      '-e',
      'local function f(n) while n == 0 do end return 1 + f(n - 1) end f(5000)',
    ]);
    const { text } = await stacksOf(await recordProfile({ pid }, { seconds: 0.5 }));
    expect(text.trim().split('\n').at(-1).split(';')).toHaveLength(512);
  });

  test('that has no LuaJIT, or does not exist, is refused', async () => {
    await expect(recordProfile({ pid: start('sleep', ['60']) })).rejects.toThrow(/has no LuaJIT/);
    await expect(recordProfile({ pid: 2 ** 30 })).rejects.toThrow(/no such process/);
  });

  (process.getuid() === 0 ? test : test.skip)(
    "of another user runs its binary with that user's rights",
    async () => {
      const pid = start('luajit', ['-e', 'while true do end'], { uid: NOBODY, gid: NOBODY });
      const recording = startRecord(['--pid', pid, '--seconds', '2', '--json'], { cwd });
      const statusOfSampler = () =>
        childrenOf(recording.child.pid)
          .map((child) => readFileSync(`/proc/${child}/status`, 'utf8'))
          .find((status) => status.includes('ljprof-sampler'));
      await until(statusOfSampler, 'the sampler');
      expect(statusOfSampler()).toMatch(/^Uid:(\t65534){4}$[^]*^CapEff:\t0+$/m);
      expect(JSON.parse((await recording).stdout).samples).toBeGreaterThan(0);
    },
  );

  test('the agent says so if its timer was lost to a fork', () => {
    writeFileSync(join(cwd, 'ljprof.lua'), output(['agent']));
    const program = `local agent, ffi = dofile('ljprof.lua'), require('ffi')
      ffi.cdef('int fork(); int wait(int *); void _exit(int);')
      assert(agent.start({path = 'forked.samples', interval = 1, in_process = true}))
      if ffi.C.fork() > 0 then ffi.C.wait(nil) ffi.C._exit(0) end
      while os.clock() < 0.3 do end`;
    execFileSync('luajit', ['-e', program], { cwd });
    return expect(readProfile(join(cwd, 'forked.samples'))).resolves.toMatchObject({
      warnings: expect.arrayContaining([
        expect.objectContaining({
          code: 'agent-errors',
          message: expect.stringContaining('no tick'),
        }),
      ]),
    });
  });
});
