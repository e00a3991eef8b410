// The reasons that a report gives for code that is not compiled, against those of LuaJIT's own jit.v.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { output } from '../support/command';
import { scratchFolder, testData } from '../support/files';
import { startRecord, TARANTOOLS, until, useIncidents } from '../support/tarantool';
import { describeWith } from '../support/tools';

const WORKLOADS = testData('workloads', 'jit');
const LOGGED = /^\[TRACE --- (?:\(\S+\) )?(\S+) -- (.*?) *(?: at (\S+))?\]$/gm;

/** For each case: the function to be listed, its cause, and what jit.v logs for it. */
const CAUSES = [
  ['closure', 'cases.closure', 'closure', /bytecode (51|FNEW)/],
  ['pairs_loop', 'cases.pairs_loop', 'pairs', /bytecode (72|ISNEXT)/],
  ['upvalues', 'checked', 'upvalues', /bytecode (50|UCLO)/],
  ['upvalues', 'cases.upvalues', 'upvalues', /bytecode (50|UCLO)/],
  ['varargs', 'repeated', 'varargs', /bytecode (71|VARG)/],
  ['closure_after_c', 'cases.closure_after_c', 'closure', /bytecode (51|FNEW)/],
  ['usual_closure', 'cases.usual_closure', 'closure', /bytecode (51|FNEW)/],
  ['struct_by_value', 'cases.struct_by_value', 'ffi', /unsupported C function type/],
  ['nested_struct', 'cases.nested_struct', 'ffi', /unsupported C type conversion/],
  ['tail_call', 'rounded', 'tail-call', /leaving loop in root trace/],
  ['caught_error', 'field_of', 'abort', /missing metamethod/],
  ['sparse_table', 'cases.sparse_table', 'abort', /mixed sparse/],
  ['too_long', 'too_long:0', 'abort', /trace too long/],
  ['many_branches', 'many_branches:0', 'abort', /too many snapshots/],
];

function shareIn(file, pattern) {
  const lines = output(['folded', '--lines', file]).trim().split('\n');
  const sumOf = (some) => some.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  return sumOf(lines.filter((line) => pattern.test(line))) / sumOf(lines);
}

for (const binary of [...TARANTOOLS, 'luajit'])
  describeWith([binary], `code that ${binary} does not compile`, () => {
    const folder = scratchFolder();
    const log = join(folder, 'jit.log');
    let count = 0;
    const lineOf = (text, file = 'causes.lua') =>
      `${file}:${readFileSync(join(WORKLOADS, file), 'utf8').split(text)[0].split('\n').length}`;

    async function recordWith(engine, ...args) {
      const file = join(folder, `${++count}.ljprof`);
      const options = ['--interval', '1', '--json', '--top', '50', '-o', file, '--', binary];
      const { stdout } = await startRecord([...engine, ...options, ...args], { cwd: WORKLOADS });
      return { file, stdout, ...JSON.parse(stdout.slice(stdout.indexOf('{'))) };
    }
    const record = (...args) => recordWith([], ...args);
    const blockersOf = ({ jit }, name) =>
      jit.blockers.filter((each) => each.name.split(' ')[0] === name);

    const placesOf = ({ at, lines }) => lines?.map((line) => line.at) ?? (at ? [at] : []);

    test('the collector works for the line that makes large blocks, and only if there is one', async () => {
      const [large] = (await record('large.lua', '1', 'table', '100')).collector;
      expect([large.kind, placesOf(large)[0]]).toEqual(['large', 'large.lua:13']);
      const [small] = (await record('large.lua', '0.5', 'none', '100')).collector;
      expect(small.kind).toBe('allocation');
      expect(placesOf(small)).toContain('large.lua:24');
    });

    test('the line that allocates comes before the one that takes its steps', async () => {
      const [small] = (await record('bystander.lua', '0.5')).collector;
      expect(placesOf(small)[0]).toBe(lineOf(' -- most bytes', 'bystander.lua'));
    });

    test.each(['loop', 'after_return', 'method', 'operator', 'strings', 'argument'])(
      'compiled code blames the lines that allocate, and no other: %s',
      async (name) => {
        const { collector } = await record('compiled_garbage.lua', '0.4', name);
        const marked = readFileSync(join(WORKLOADS, 'compiled_garbage.lua'), 'utf8')
          .split('\n')
          .flatMap((text, index) =>
            text.split(' -- ')[1]?.includes(name) ? [`compiled_garbage.lua:${index + 1}`] : [],
          );
        // The program makes its live tables at its start, and Tarantool runs Lua of its own.
        const listed = placesOf(collector.find(({ kind }) => kind === 'allocation')).filter(
          (at) => at?.startsWith('compiled_garbage') && at !== 'compiled_garbage.lua:4',
        );
        expect(listed.sort()).toEqual(marked.sort());
      },
    );

    test('ticks that a finalizer holds back are neither lost nor given to the collector', async () => {
      const { file } = await recordWith(['--in-process'], 'held.lua');
      expect(shareIn(file, /;work |^\[unattributed\] /)).toBeGreaterThan(0.6);
    });

    test.each([
      ['interpreted', 'allocation', true],
      ['call', 'allocation', true],
      ['explicit', 'explicit', true],
      ['debt', 'large', false],
      ['debt_in_call', 'unknown', false],
      ['compiled', 'unknown', false],
      ['stitched', 'unknown', false],
    ])('jit.profile blames no bystander for the collector: %s', async (name, kind, isKnown) => {
      const { collector } = await recordWith(['--in-process'], 'late.lua', '0.4', name);
      expect([collector[0].kind, placesOf(collector[0])[0]]).toEqual([
        kind,
        isKnown ? lineOf(` -- ${name}`, 'late.lua') : undefined,
      ]);
    });

    test.each(['on', 'off'])(
      'jit.profile does not give a call of C to a later one, with the JIT %s',
      async (mode) => {
        const { file } = await recordWith(['--in-process'], 'late_call.lua', mode);
        expect(shareIn(file, /late_call\.lua:(8|13)\)/)).toBeLessThan(0.1);
        if (mode === 'off') expect(shareIn(file, /late_call\.lua:7\)/)).toBeGreaterThan(0.5);
      },
    );

    test.each([
      ['call', 'cases.call'],
      ['tail_call', 'cases.tail_call'],
      ['closure', 'cases.closure'],
      ['long_loop', 'hot'],
    ])(
      'jit.profile does not give compiled code to the function in which it ends: %s',
      async (name, owner) => {
        const { file } = await recordWith(['--in-process'], 'late_trace.lua', name);
        const own = new RegExp(`;${owner} [^;]*;\\[compiled code\\]`);
        expect(shareIn(file, own)).toBeGreaterThan(0.8);
      },
    );

    test('jit.profile does not give a long run of compiled code to the step that its first tick met', async () => {
      const { file } = await recordWith(
        ['--in-process'],
        'late_trace.lua',
        'long_loop_with_garbage',
      );
      expect(shareIn(file, /\[compiled code\]/)).toBeGreaterThan(0.7);
    });

    test.each(CAUSES)(
      '%s: %s has the reason and the line of jit.v',
      async (name, listed, cause, message) => {
        const found = blockersOf(await record('causes.lua', '0.4', log, name), listed);
        const aborts = [...readFileSync(log, 'utf8').matchAll(LOGGED)].filter(([, , why]) =>
          message.test(why),
        );
        // Later releases of LuaJIT compile a loop over pairs().
        if (name === 'pairs_loop' && binary === 'luajit' && aborts.length === 0)
          return expect(found.map((each) => each.cause)).not.toContain('pairs');
        const isAbort = cause === 'abort';
        expect(found[0]).toMatchObject({ cause: isAbort ? 'abort' : cause, inferred: !isAbort });
        // The compiler keeps only where a failed trace started.
        expect(
          aborts.map(([, start, , at = start]) => (isAbort || cause === 'tail-call' ? start : at)),
        ).toContain(found[0].at);
        if (cause === 'abort' || cause === 'ffi') expect(found[0].reason).toMatch(message);
      },
    );

    test('a builtin that is not compiled is named where jit.v has its stitch', async () => {
      const [found] = blockersOf(
        await record('causes.lua', '0.6', log, 'builtin'),
        'cases.builtin',
      );
      expect(found).toMatchObject({
        cause: 'stitch',
        at: lineOf('sum + math.fmod'),
        reason: expect.stringContaining('math.fmod'),
      });
      expect(readFileSync(log, 'utf8')).toContain('stitch math.fmod');
    });

    test('a loop that has used up its side traces falls back to the interpreter', async () => {
      const [found] = blockersOf(
        await record('causes.lua', '1.5', log, 'many_callees'),
        'cases.many_callees',
      );
      expect(found).toMatchObject({ cause: 'side-traces', reason: expect.stringContaining('100') });
      expect(readFileSync(log, 'utf8')).toContain('fallback to interpreter');
    });

    test('jit.off is blamed, and neither a closure that is never made nor compiled code is', async () => {
      const { jit } = await record(
        'causes.lua',
        '0.3',
        '-',
        'rare_closure',
        'compiled',
        'single_item',
      );
      expect(jit).toMatchObject({ on: true, flushes: 0 });
      expect(jit.blockers.map(({ cause, at }) => `${cause} ${at}`).sort()).toEqual([
        `calls-jit-off ${lineOf('sum + excluded(index) +')}`,
        `jit-off ${lineOf('local function excluded')}`,
      ]);
    });

    test('a finalizer and an explicit collection stand apart from allocation', async () => {
      const { jit, collector } = await record('causes.lua', '0.6', '-', 'finalizer', 'closure');
      const first = (kind) => collector.find((each) => each.kind === kind);
      expect(first('finalizer').at).toBe(lineOf('local function release'));
      expect(first('explicit').at).toBe(lineOf('    collectgarbage()'));
      expect(placesOf(first('allocation'))).toContain(lineOf('local price = function'));
      expect(blockersOf({ jit }, 'release')[0].cause).toBe('finalizer');
    });

    test('neither an FFI callback nor the start of a finalizer makes its caller a finalizer', async () => {
      const { collector } = await record('callback.lua');
      const finalizers = collector.filter(({ kind, at }) => kind === 'finalizer' && at);
      expect(finalizers.map(({ at }) => at).filter((at) => at.startsWith('callback.lua'))).toEqual([
        lineOf('local function release', 'callback.lua'),
      ]);
    });

    test('the JIT is said to be off for the process', async () => {
      const { jit } = await record('-e', 'jit.off()', 'causes.lua', '0.3', '-', 'compiled');
      expect(jit.on).toBe(false);
      expect(jit.blockers[0].cause).toBe('process-jit-off');
    });

    test.each([
      ['maxtrace', { cause: 'maxtrace', limit: 200 }],
      ['maxmcode', { cause: 'maxmcode', limit: 128 }],
      ['asked', { cause: 'other' }],
    ])("flushes are counted as the program's own handler counts them: %s", async (name, cause) => {
      const { jit, stdout } = await record('flushes.lua', '4', name);
      expect(stdout).toMatch(name === 'maxmcode' ? /^4\t4$/m : /^4\t0$/m);
      expect(jit.flushCauses).toEqual([{ ...cause, flushes: 4 }]);
      // A few rules make fewer traces than Tarantool's own start does.
      const makers = name === 'asked' ? jit.traceMakers : jit.traceMakers.slice(0, 1);
      expect(makers.some(({ isFromStrings }) => isFromStrings)).toBe(true);
    });

    test('code that is loaded under numbered names counts as one', async () => {
      const { jit } = await record('flushes.lua', '2', 'maxtrace', '@rules/');
      expect(jit.traceMakers[0].name).toBe('rules/*:0');
    });
  });

for (const binary of TARANTOOLS)
  describeWith([binary], `a server of ${binary} that gave up before the recording`, () => {
    const [serve, cwd] = [useIncidents(binary), scratchFolder()];

    async function jitOf(server, isEnough, ...options) {
      let jit;
      await until(async () => {
        const args = [server.console, '--seconds', '1', '--interval', '2', '--json', ...options];
        jit = JSON.parse((await startRecord(args, { cwd })).stdout).jit;
        return isEnough(jit);
      }, 'enough samples');
      return jit;
    }
    const isHot = ({ blockers }) => blockers[0]?.samples >= 10;

    test('has its closure found, with and without a storm of flushes', async () => {
      const server = await serve('not_compiled');
      const closure = {
        name: 'total (not_compiled.lua:4)',
        at: 'not_compiled.lua:7',
        reason: expect.stringContaining('closure'),
      };
      expect(await jitOf(server, isHot)).toMatchObject({ flushes: 0, blockers: [closure] });

      await server.evaluate('truth()');
      const storm = await jitOf(
        server,
        ({ flushes, blockers }) => flushes > 0 && blockers.length > 0,
      );
      expect(storm.blockers).toContainEqual(expect.objectContaining(closure));
      expect(storm.traceMakers[0].runBy.at).toBe('not_compiled.lua:22');
    });

    test("names the program's line for code that is Tarantool's own", async () => {
      const args = ['--interval', '1', '--json', '-o', 'own.ljprof', '--', binary];
      const script = join(WORKLOADS, 'builtin.lua');
      const { stdout } = await startRecord([...args, script], { cwd });
      expect(JSON.parse(stdout).jit.blockers).toContainEqual(
        expect.objectContaining({
          at: expect.stringMatching(/^builtin\/table\.lua:/),
          cause: 'pairs',
          calledFrom: expect.stringMatching(/builtin\.lua:5$/),
          remedy: expect.stringMatching(/^That code is Tarantool's own.*builtin\.lua:5;/),
        }),
      );
    });

    test('has its ticks reported one by one, though finalizers run', async () => {
      const server = await serve('deadlock');
      await server.evaluate(
        `local fiber, held = require('fiber'), dofile('${join(WORKLOADS, 'held.lua')}') fiber.create(function() while true do held.run(fiber.yield) end end)`,
      );
      const file = join(server.dir, 'ticks.ljprof');
      const args = ['--in-process', '--seconds', '1', '--interval', '1', '-o', file];
      await startRecord([server.console, ...args], { cwd });
      const text = execFileSync('tar', ['xOf', file, 'samples.txt']).toString();
      const ticks = [...text.matchAll(/^sample \d+ (\d+)/gm)].map(([, count]) => +count);
      expect(Math.max(...ticks)).toBeLessThan(10);
    });

    test('gets no reason from jit.profile', async () => {
      const jit = await jitOf(await serve('not_compiled'), isHot, '--in-process');
      expect(jit).toMatchObject({ on: true, flushes: null });
      expect(jit.blockers[0]).toMatchObject({ name: 'total (not_compiled.lua:4)', reason: null });
    });
  });
