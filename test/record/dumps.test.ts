import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { totalOf } from '@ljprof/profile';
import {
  findLeaks,
  readProfile,
  recordProfile,
  topFunctions,
} from '../../packages/node/src/library';
import { dumpBytes, expectedOf, folderForEachTest } from '../support/files';
import { startRecord, until, useIncidents, useTarantool } from '../support/tarantool';
import { describeWith } from '../support/tools';

const cwd = folderForEachTest();

describeWith(['tarantool'], 'memprof, with a stand-in for misc', () => {
  const start = useTarantool();

  /** Its profiler writes a real dump: one half at the start, and the rest at the stop. */
  async function startWithStandIn(dump) {
    const server = await start('two_handlers.lua', 'iproto');
    writeFileSync(join(server.dir, 'dump'), dumpBytes(dump));
    await server.evaluate(`local source = io.open('dump') local bytes = source:read('*a') source:close()
      local file
      local function start(path)
        if file then return nil, 'profiler is running already' end
        file = io.open(path, 'wb') file:write(bytes:sub(1, #bytes / 2)) file:flush()
        table.insert(misc.calls, 'start') return true
      end
      local function stop()
        file:write(bytes:sub(math.floor(#bytes / 2) + 1)) file:close() file = nil
        table.insert(misc.calls, 'stop') return true
      end
      rawset(_G, 'misc', {calls = {}, memprof = {start = start, stop = stop}})
      return true`);
    return Object.assign(server, { calls: () => server.evaluate('return misc.calls') });
  }

  test('a server without memprof says what to use', async () => {
    const server = await start('two_handlers.lua', 'iproto');
    await server.evaluate("rawset(_G, 'misc', nil) return true");
    expect(await startRecord([server.console, '--memory', '--yes'], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/no memprof.*record the CPU instead/s),
    });
  });

  test('a child process inherits no descriptor of the dump', async () => {
    const server = await startWithStandIn('luajit/mem-leak');
    const recording = recordProfile(server.console, {
      mode: 'memory',
      seconds: 2,
      acceptRisk: true,
    });
    await until(async () => (await server.calls()).length > 0);
    const held = await server.evaluate("return io.popen('ls -l /proc/self/fd'):read('*a')");
    expect([held.includes('pipe'), held.includes('/dump')]).toEqual([true, false]);
    await recording;
  });

  test('a client that is suspended has the profiler stopped, and later gets all the data', async () => {
    const server = await startWithStandIn('luajit/mem-leak');
    const recording = startRecord([server.console, '--memory', '--yes', '-o', 'late.ljprof'], {
      cwd,
    });
    await until(async () => (await server.calls()).length > 0);
    recording.child.kill('SIGSTOP');
    await until(async () => (await server.calls()).includes('stop'));
    recording.child.kill('SIGCONT');
    expect((await recording).stderr).toContain('heard nothing from ljprof');
    const profile = await readProfile(join(cwd, 'late.ljprof'));
    expect(totalOf(profile)).toBe(expectedOf('luajit/mem-leak').allocatedBytes);
  });

  test('--memory refuses where it cannot stop the flood, unless the risk is accepted', async () => {
    const server = await startWithStandIn('luajit/mem-leak');
    const options = { mode: 'memory', seconds: 0.5 };
    await expect(recordProfile(server.console, options)).rejects.toThrow(/flood cannot be stopped/);
    expect([await server.calls(), readdirSync(server.temporary)]).toEqual([['start', 'stop'], []]);
    const profile = await recordProfile(server.console, { ...options, acceptRisk: true });
    expect(totalOf(profile)).toBe(expectedOf('luajit/mem-leak').allocatedBytes);
  });

  test('a memprof that is running already is left running', async () => {
    const server = await startWithStandIn('luajit/mem-leak');
    await server.evaluate("return misc.memprof.start('theirs')");
    const options = { mode: 'memory', acceptRisk: true };
    await expect(recordProfile(server.console, options)).rejects.toThrow(/is left alone/);
    expect(await server.calls()).toEqual(['start']);
  });
});

// Debian's Tarantool has no memprof.
const { TARANTOOL } = process.env;
(TARANTOOL ? describe : describe.skip)(
  'the real memprof, in the binary that TARANTOOL names',
  () => {
    const [start, serve] = [useTarantool(TARANTOOL), useIncidents(TARANTOOL)];

    test('--memory writes the symbols once and finds the leak, twice in a row', async () => {
      const server = await start('served.lua', 'desk', 'tickets');
      const before = await server.state();
      for (let round = 0; round < 2; round++) {
        const profile = await recordProfile(server.console, { mode: 'memory', seconds: 12 });
        expect(profile.dumps[0]).toMatchObject({ complete: true, repeatedSymbols: 0 });
        expect(topFunctions(profile).map(({ frame }) => frame.name)).toContain('json_decode');
        const lines = findLeaks(profile).suspects.map(
          ({ name, likelyCaller }) => likelyCaller ?? name,
        );
        expect(lines).toContainEqual(
          expect.stringMatching(/M\.tickets \(desk\/faults\.lua:[78]\)/),
        );
      }
      expect([await server.state(), readdirSync(server.temporary)]).toEqual([before, []]);
    });

    test('--memory starts every time on a server that makes many small tables', async () => {
      const server = await serve('rare_leak');
      for (let round = 0; round < 40; round++) {
        const profile = await recordProfile(server.console, {
          mode: 'memory',
          seconds: 0.02,
          sources: false,
        });
        expect(profile.dumps[0].repeatedSymbols).toBe(0);
      }
    });

    test('--memory refuses a heap whose one cycle might not fit, and the server lives', async () => {
      const server = await serve('big_batch');
      await expect(recordProfile(server.console, { mode: 'memory' })).rejects.toThrow(
        /needs \d{4} MiB/,
      );
      expect(await server.evaluate('return 1')).toBe(1);
    });
  },
);
