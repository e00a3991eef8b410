import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { totalOf } from '@ljprof/profile';
import { findLeaks, recordProfile, topFunctions } from '../../packages/node/src/library';
import { dumpBytes, expectedOf, scratchFolder } from '../support/files';
import { startRecord, useTarantool } from '../support/tarantool';
import { describeWith } from '../support/tools';

const cwd = scratchFolder();

describeWith(['tarantool'], 'sysprof and memprof, with a stand-in for misc', () => {
  const start = useTarantool();

  /** Its profilers write a real dump: one half at the start, and the rest at the stop. */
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
      rawset(_G, 'misc', {calls = {}, memprof = {start = start, stop = stop},
        sysprof = {start = function(options) return start(options.path) end, stop = stop}})
      return true`);
    return Object.assign(server, { calls: () => server.evaluate('return misc.calls') });
  }

  test.each([
    ['--native', /no sysprof.*record without --native/s],
    ['--memory', /no memprof.*record the CPU instead/s],
  ])('a server without %s says what to use', async (flag, message) => {
    const server = await start('two_handlers.lua', 'iproto');
    await server.evaluate("rawset(_G, 'misc', nil) return true");
    expect(await startRecord([server.console, flag, '--yes'], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(message),
    });
  });

  test('--native starts nothing without --yes', async () => {
    const server = await startWithStandIn('tarantool/cpu-shop');
    const { status, stderr } = await startRecord([server.console, '--native'], { cwd });
    expect([status, stderr]).toEqual([1, expect.stringMatching(/can crash.*--yes/s)]);
    expect(await server.calls()).toEqual([]);
  });

  test('--native fetches the whole dump, and removes it', async () => {
    const server = await startWithStandIn('tarantool/cpu-shop');
    const profile = await recordProfile(server.console, {
      mode: 'native',
      seconds: 0.5,
      acceptRisk: true,
    });
    expect([totalOf(profile), profile.dumps[0].complete]).toEqual([2479, true]);
    expect([await server.calls(), readdirSync(server.temporary)]).toEqual([['start', 'stop'], []]);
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

// Debian's Tarantool has neither profiler.
const { TARANTOOL } = process.env;
(TARANTOOL ? describe : describe.skip)(
  'the real profilers, in the binary that TARANTOOL names',
  () => {
    const start = useTarantool(TARANTOOL);

    test('--memory writes the symbols once and finds the leak, twice in a row', async () => {
      const server = await start('served.lua', 'desk', 'tickets');
      const before = await server.state();
      for (let round = 0; round < 2; round++) {
        const profile = await recordProfile(server.console, { mode: 'memory' });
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

    test('--native has C and Lua frames', async () => {
      const server = await start('two_handlers.lua');
      // Compiled code has no native stack.
      await server.evaluate('jit.off() jit.flush() return true');
      const profile = await recordProfile(server.console, {
        mode: 'native',
        seconds: 2,
        acceptRisk: true,
      });
      const names = topFunctions(profile).map(({ frame }) => frame.name);
      expect(names).toEqual(expect.arrayContaining(['fiber_loop', 'score (two_handlers.lua:33)']));
    });
  },
);
