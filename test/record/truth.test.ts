// The sampler against servers that know where their own time goes.
import { readFileSync } from 'node:fs';
import { release } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { recordProfile } from '../../packages/node/src/library';
import { output } from '../support/command';
import { folderForEachTest } from '../support/files';
import { startRecord, TARANTOOLS, until, useIncidents, useTarantool } from '../support/tarantool';
import { describeWith } from '../support/tools';
import { expectNear, recordSamples, stacksOf } from './support';

/** Five standard errors of a share of some 1,500 samples, and the clock's own cost. */
const TOLERANCE = 0.08;
const [, FIRST_CORE] = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'));
/** Only since Linux 6.12 can the sampler take a busy core at once. */
const WAKES_AT_ONCE = release().localeCompare('6.12', 'en', { numeric: true }) >= 0;
const UNREAD = /\[unattributed\]/;

for (const binary of TARANTOOLS)
  describeWith([binary], `what the sampler sees in ${binary}`, () => {
    const [serve, start, cwd] = [useIncidents(binary), useTarantool(binary), folderForEachTest()];
    const serveOnOneCore = useIncidents(binary, ['taskset', '-c', FIRST_CORE]);

    test('procedures have their shares, also those that end in a tail call', async () => {
      const server = await serve('procedures');
      const { count, share } = await stacksOf(await recordSamples(server.console, 2000));
      const truth = await server.evaluate('return truth()');
      for (const name of ['revenue', 'export', 'copy'])
        expectNear(
          count(new RegExp(`^\\[call\\] ${name};`)) / count(/^\[call\]/),
          truth[name],
          0.12,
        );
      expect(count(/revenue;box\.execute;.*sqlVdbeExec/)).toBeGreaterThan(count(/revenue/) / 2);
      expect(count(/export;json\.encode/)).toBeGreaterThan(count(/export/) / 2);
      expect(count(/copy;procedures\.lua:18;json\.decode/)).toBeGreaterThan(count(/copy/) / 4);
      expect(count(/^\[call\].*(fiber_loop|tx_process_call;box_process)/)).toBeLessThan(
        count(/^/) / 20,
      );
      expect(share(UNREAD)).toBeLessThanOrEqual(1 / 200);
    });

    test("a C function's time stands on the line that calls it", async () => {
      const server = await serve('procedures');
      await startRecord([server.console, '--seconds', '2', '--interval', '2', '-o', 'p.ljprof'], {
        cwd,
      });
      const listing = output(['source', 'p.ljprof'], { cwd });
      expect(listing).toMatch(/% +19 +local text = json\.encode/);
      expect(listing).toMatch(/% +20 +local copy = json\.decode/);
    });

    test('a fiber that only waits for the WAL is not blamed for SQL', async () => {
      const server = await serve('bystander');
      await until(() => server.evaluate('return box.stat().EXECUTE.total > 0'));
      const profile = await recordSamples(server.console, 1000);
      const { share } = await stacksOf(profile);
      expect(share(/^\[sql\];/)).toBeGreaterThan(0.85);
      expect(share(/bystander\.lua/)).toBeLessThan(0.04);
      expect(profile.inputs[0].threads.map(({ name }) => name)).toEqual(
        expect.arrayContaining(['iproto', 'wal']),
      );
    });

    test('coroutines, callbacks and finalizers have their callers', async () => {
      const server = await serve('indirect');
      const { share } = await stacksOf(await recordSamples(server.console, 2000));
      const truth = await server.evaluate('return truth()');
      expectNear(
        share(/:44;indirect\.lua:12;indirect\.lua:14;indirect\.lua:4$/),
        truth.generator,
        TOLERANCE,
      );
      expectNear(share(/:44;indirect\.lua:28;string\.gsub/), truth.search, TOLERANCE);
      expectNear(share(/:44;indirect\.lua:37;collectgarbage/), truth.release, TOLERANCE);
      expect(
        share(/collectgarbage;\[finalizer\];indirect\.lua:33;indirect\.lua:4$/),
      ).toBeGreaterThan(0.1);
      expect(share(/indirect\.lua:25/)).toBeLessThan(0.01);
      expect(share(UNREAD)).toBeLessThanOrEqual(1 / 200);
    });

    test('two handlers that share one compiled loop have their shares', async () => {
      const server = await start('two_handlers.lua');
      const { share } = await stacksOf(
        await recordSamples(server.console, 1500, { bytesPerSample: 45 }),
      );
      const { checkout, search } = await server.evaluate('return truth()');
      const [first, second] = [41, 46].map((line) =>
        share(new RegExp(`:${line};two_handlers\\.lua:33$`)),
      );
      expectNear(first / (first + second), checkout / (checkout + search), TOLERANCE);
      expect(first + second).toBeGreaterThan(0.7);
    });

    test('long work does not take the time of requests that are over in microseconds', async () => {
      const server = await serve('short_calls');
      await until(() => server.evaluate('return truth().quick > 0'));
      const { count } = await stacksOf(
        await recordProfile(server.console, { seconds: 4, interval: 2 }),
      );
      const { quick, tidy } = await server.evaluate('return truth()');
      expectNear((2 * count(/short_calls\.lua:18/)) / tidy, 1, 0.4);
      expect((2 * count(/^\[call\] quick;/)) / quick).toBeGreaterThan(0.5);
    });

    (WAKES_AT_ONCE ? test : test.skip)(
      'short requests from a client on the same cores leave nothing unattributed',
      async () => {
        const server = await serve('short_calls');
        await until(() => server.evaluate('return truth().quick > 0'));
        const { share } = await stacksOf(await recordSamples(server.console, 700));
        expect(share(UNREAD)).toBeLessThan(0.03);
      },
    );

    test('on one core, the call that wakes another thread does not take the time of short requests', async () => {
      const server = await serveOnOneCore('short_calls');
      await until(() => server.evaluate('return truth().quick > 0'));
      const { count } = await stacksOf(await recordSamples(server.console, 1000));
      expect(count(/ev_async_send/)).toBeLessThan(count(/^\[call\] quick;/) / 2);
    });

    test('in the process, a trigger that runs in the scheduler is sampled', async () => {
      const server = await start('../incidents/serve.lua', '../incidents/queue_at_lock.lua');
      await server.evaluate(`local function spin() for i = 1, 1e6 do end end jit.off(spin)
        local function on_commit() spin() end
        require('fiber').new(function()
          while true do box.atomic(function() box.on_commit(on_commit) box.space.ORDERS:replace{1, 1} end) end
        end)
        return true`);
      const profile = await recordProfile(server.console, { inProcess: true, seconds: 1 });
      expect(profile.warnings.map(({ message }) => message).join()).not.toMatch(/error/);
      expect((await stacksOf(profile)).share(UNREAD)).toBeLessThan(0.5);
    });

    test('requests that run no Lua have their kind', async () => {
      const server = await start('two_handlers.lua', 'iproto');
      server.launch('client');
      await until(() => server.evaluate('return box.stat().SELECT.total > 1000'));
      const { share } = await stacksOf(await recordSamples(server.console, 500));
      expect(share(/^\[select\];/)).toBeGreaterThan(0.7);
      expect(share(/two_handlers/)).toBeLessThan(0.02);
    });

    test('a call that has yielded never takes the name of a later call, which overwrites its packet', async () => {
      const server = await start('two_handlers.lua', 'iproto');
      await server.evaluate(`local fiber = require('fiber')
        for _, name in ipairs({'aaaa', 'bbbb'}) do
          rawset(_G, name, loadstring('require("fiber").sleep(0.002) for i = 1, 3e5 do end return 1', '=' .. name))
        end
        local link = require('net.box').connect('unix/:${server.iproto}', {user = 'ops', password = 'secret'})
        for n = 1, 6 do fiber.new(function() while true do link:call(n % 2 == 0 and 'aaaa' or 'bbbb') end end) end
        return true`);
      const { count } = await stacksOf(await recordSamples(server.console, 800));
      expect(count(/\] aaaa;bbbb|\] bbbb;aaaa/)).toBe(0);
      expect(count(/\] (aaaa|bbbb);\1:0/)).toBeGreaterThan(0.95 * count(/(aaaa|bbbb):0/));
    });

    test('calls that come in one batch do not take the names of each other', async () => {
      const server = await start('two_handlers.lua', 'iproto');
      await server.evaluate(`local fiber = require('fiber')
        for _, name in ipairs({'aaaa', 'bbbb'}) do
          rawset(_G, name, loadstring('for i = 1, 1e4 do end return 1', '=' .. name))
        end
        local link = require('net.box').connect('unix/:${server.iproto}', {user = 'ops', password = 'secret'})
        for n = 1, 50 do fiber.new(function() while true do link:call(math.random() < 0.5 and 'aaaa' or 'bbbb') end end) end
        return true`);
      const { count } = await stacksOf(await recordSamples(server.console, 1000));
      expect(count(/\] aaaa;bbbb|\] bbbb;aaaa/)).toBe(0);
      expect(count(/\] (aaaa|bbbb);\1:0/)).toBeGreaterThan(50);
    });

    test('a method has its name after a yield, and a function that was tail-called does not lend its own', async () => {
      const server = await start('two_handlers.lua', 'iproto');
      await server.evaluate(`local fiber = require('fiber')
        rawset(_G, 'burn', loadstring('for i = 1, 3e5 do end return 1', '=burn'))
        rawset(_G, 'tail', function() fiber.sleep(0.002) return burn() end)
        rawset(_G, 'object', setmetatable({}, {__index = {method = loadstring('require("fiber").sleep(0.002) return 1 + burn()', '=method')}}))
        local link = require('net.box').connect('unix/:${server.iproto}', {user = 'ops', password = 'secret'})
        for n = 1, 6 do fiber.new(function() while true do link:call(n % 2 == 0 and 'tail' or 'object:method') end end) end
        return true`);
      const { count } = await stacksOf(await recordSamples(server.console, 800));
      expect(count(/\] object:method;method/)).toBeGreaterThan(0.95 * count(/method:0/));
      expect(count(/\] burn;/)).toBeLessThan(count(/burn:0/) / 20);
    });

    test.each([
      ['errors', /served\.lua:\d+;error;.*lj_err_/],
      ['sort', /table\.sort;served\.lua:\d+$/],
    ])(
      'the load "%s", which crashes sysprof, is recorded with native frames',
      async (load, stack) => {
        const server = await start('served.lua', load);
        const { share } = await stacksOf(
          await recordSamples(server.console, 1000, { mode: 'native' }),
        );
        expect(share(stack)).toBeGreaterThan(0.1);
        expect(share(UNREAD)).toBeLessThan(0.02);
        const served = await server.evaluate('return served');
        await until(async () => (await server.evaluate('return served')) > served, 'more requests');
      },
    );

    test.each([false, true])(
      'a long loop stays compiled, and no trace is flushed (inProcess: %s)',
      async (inProcess) => {
        const server = await serve('long_loop');
        await server.evaluate(`rawset(_G, 'flushes', 0) truth()
        jit.attach(function(what) flushes = flushes + (what == 'flush' and 1 or 0) end, 'trace') return true`);
        const before = await server.state();
        for (const round of [1, 2]) {
          const { rows, values } = await recordProfile(server.console, {
            seconds: 1.5,
            interval: 2,
            inProcess,
          });
          const ticks = (state) =>
            values.samples.reduce((sum, n, row) => sum + (rows.state[row] === state ? n : 0), 0);
          expect([round, ticks('TRACE') > 5 * ticks('LFUNC')]).toEqual([round, true]);
        }
        expect(await server.evaluate('collectgarbage() collectgarbage() return flushes')).toBe(0);
        expect(await server.state()).toEqual(before);
      },
    );

    test('a server that answers nothing is found by its socket, and named to its line', async () => {
      const server = await serve('stuck');
      await sleep(2500);
      const { status, stderr } = await startRecord(
        [server.console, '--seconds', '1', '-o', 's.ljprof'],
        { cwd },
      );
      expect([status, stderr]).toEqual([
        0,
        expect.stringContaining(`its process, ${server.child.pid},`),
      ]);
      expect(output(['source', 's.ljprof'], { cwd })).toMatch(
        /find_slot[^]*% +[67] +(while slots|index = index)/,
      );
    });

    test('a server that sticks during a recording, and stays stuck, is recorded to the end', async () => {
      const server = await start('two_handlers.lua', 'iproto');
      let isStuck = false;
      function onProgress() {
        if (!isStuck) server.evaluate(`loadstring('while true do end', '=spin')()`).catch(() => {});
        isStuck = true;
      }
      const profile = await recordProfile(server.console, { seconds: 3, onProgress });
      expect((await stacksOf(profile)).share(/spin:0$/)).toBeGreaterThan(0.9);
      expect([profile.duration, profile.warnings]).toEqual([3000, []]);
    });
  });
