// Whatever becomes of the sampler or the client, the server runs on.
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { totalOf } from '@ljprof/profile';
import { recordProfile } from '../../packages/node/src/library';
import { folderForEachTest, testData } from '../support/files';
import {
  childrenOf,
  startRecord,
  until,
  useIncidents,
  useTarantool,
  WITHOUT_TRACING,
} from '../support/tarantool';
import { describeWith } from '../support/tools';
import { recordSamples, stacksOf } from './support';

const statusOf = (pid, field) =>
  new RegExp(`^${field}:\\s*(\\S+)`, 'm').exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1];

async function samplerOf({ child }) {
  const find = () =>
    childrenOf(child.pid).find((pid) => statusOf(pid, 'Name') === 'ljprof-sampler');
  await until(find, 'the sampler');
  return find();
}

describeWith(['tarantool', 'luajit'], 'the sampler and the server', () => {
  const [start, cwd] = [useTarantool(), folderForEachTest()];

  test('a sampler that is suspended while it holds the thread is killed, and its samples are kept', async () => {
    const server = await start('two_handlers.lua');
    const recording = recordProfile(server.console, { seconds: 100, interval: 1 });
    const sampler = await samplerOf(server);
    await sleep(300);
    const isHeld = () => statusOf(server.child.pid, 'State') === 't';
    // The thread is held for a hundredth of the time, so this takes many tries.
    for (let isCaught = false; !isCaught;) {
      process.kill(sampler, 'SIGCONT');
      for (const end = Date.now() + 50; !isHeld() && Date.now() < end;);
      process.kill(sampler, 'SIGSTOP');
      await sleep(30);
      isCaught = isHeld();
    }
    expect(await server.evaluate('return 1')).toBe(1);
    const profile = await recording;
    expect(totalOf(profile)).toBeGreaterThan(0);
    expect(profile.warnings.map(({ message }) => message).join()).toContain(
      'the sampler was killed',
    );
    await until(() => childrenOf(server.child.pid).length === 0, 'the sampler to be reaped');
  });

  test.each(['SIGKILL', 'SIGSTOP'])(
    'after %s to the sampler at any moment, nothing is left',
    async (signal) => {
      const server = await start('two_handlers.lua');
      const before = await server.state();
      for (const delay of signal === 'SIGKILL' ? [3, 40, 111, 170] : [50]) {
        const recording = recordProfile(server.console, { seconds: 1, interval: 1 }).catch(
          () => {},
        );
        const sampler = await samplerOf(server);
        await sleep(delay);
        process.kill(sampler, signal);
        await recording;
        await until(() => childrenOf(server.child.pid).length === 0, 'the sampler to end');
        expect(await server.state()).toEqual(before);
      }
    },
  );

  test('a client that dies leaves no sampler, even a suspended one', async () => {
    const server = await start('two_handlers.lua');
    const byAddress = startRecord([server.console, '--seconds', '600'], { cwd });
    const byId = startRecord(['--pid', server.child.pid, '--seconds', '600'], { cwd });
    const samplers = [await samplerOf(server), await samplerOf(byId)];
    for (const pid of samplers) process.kill(pid, 'SIGSTOP');
    for (const { child } of [byAddress, byId]) child.kill('SIGKILL');
    const hasEnded = (pid) =>
      !readdirSync('/proc').includes(`${pid}`) || statusOf(pid, 'State') === 'Z';
    await until(() => samplers.every(hasEnded), 'the samplers to end');
    expect(await server.evaluate('return 1')).toBe(1);
  });

  test("the sampler holds none of the server's files, and two can run at once", async () => {
    const server = await start('two_handlers.lua');
    const both = Promise.all([1, 2].map(() => recordSamples(server.console, 300)));
    const sampler = await samplerOf(server);
    const filesOf = (pid) => execFileSync('ls', ['-l', `/proc/${pid}/fd`], { encoding: 'utf8' });
    const [theirs, ours] = [filesOf(server.child.pid), filesOf(sampler)];
    expect(ours.match(/(socket|pipe):\S+/g).filter((file) => theirs.includes(file))).toEqual([]);
    expect(ours).not.toContain(server.dir);
    for (const profile of await both) {
      expect(profile.warnings).toEqual([]);
      expect((await stacksOf(profile)).share(/two_handlers\.lua:33$/)).toBeGreaterThan(0.5);
    }
  });

  test('an idle server is not stopped', async () => {
    const server = await start('two_handlers.lua', 'iproto');
    const profile = await recordProfile({ pid: server.child.pid }, { seconds: 1, interval: 1 });
    expect(profile.inputs[0].pauses?.count ?? 0).toBeLessThan(100);
  });

  test('no wait of the recorded process fails with EINTR', async () => {
    const program = ['luajit', testData('workloads', 'luajit', 'timeouts.lua')];
    const { stdout } = await startRecord(['--interval', '1', '--json', '--', ...program], { cwd });
    const [interrupted, ...report] = stdout.split('\n');
    expect(interrupted).toBe('0');
    expect(JSON.parse(report.join('')).samples).toBeGreaterThan(100);
  });

  test('no signal of the recorded process is lost', async () => {
    // Each signal writes a byte, by a handler that is a C function: real-time signals queue, and never merge.
    const program = `local ffi = require('ffi')
      ffi.cdef('int putchar(int); void *signal(int, void *); int raise(int);')
      ffi.C.signal(40, ffi.C.putchar)
      for i = 1, 200000 do ffi.C.raise(40) end`;
    const { stdout } = await startRecord(
      ['--interval', '1', '--json', '-o', 'signals.ljprof', '--', 'luajit', '-e', program],
      { cwd },
    );
    expect(/^\(*/.exec(stdout)[0].length).toBe(200000);
    expect(JSON.parse(stdout.slice(200000)).samples).toBeGreaterThan(20);
  });
});

describeWith(['tarantool', 'luajit'], 'where tracing is denied', () => {
  const [serve, cwd] = [useIncidents('tarantool', WITHOUT_TRACING), folderForEachTest()];
  const WHY = /filter of system calls forbids tracing; allow ptrace/;

  test('record falls back, says why, and blames no bystander', async () => {
    const server = await serve('bystander');
    await until(() => server.evaluate('return box.stat().EXECUTE.total > 0'));
    const profile = await recordSamples(server.console, 300, { bytesPerSample: 35 });
    expect(profile.inputs[0].engine).toBe('jit.profile');
    expect(profile.warnings).toContainEqual(
      expect.objectContaining({ code: 'in-process', message: expect.stringMatching(WHY) }),
    );
    const { share } = await stacksOf(profile);
    expect(share(/bystander\.lua/)).toBeLessThan(0.03);
    expect(share(/^\[unattributed\]|^\[outside Lua\]/)).toBeGreaterThan(0.9);
  });

  test('--native fails', async () => {
    const server = await serve('bystander');
    expect(await startRecord([server.console, '--native'], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(WHY),
    });
  });

  test('a launched program is recorded from inside, with a tick in C on the line that calls it', async () => {
    const program =
      "local text = ('a'):rep(3000)\nwhile os.clock() < 0.5 do\ntext:find('a*b')\nend";
    const words = ['--json', '-o', 'inside.ljprof', '--', 'luajit', '-e', program];
    const { status, stdout, stderr } = await startRecord(words, { cwd, prefix: WITHOUT_TRACING });
    expect([status, stderr]).toEqual([0, expect.stringMatching(WHY)]);
    const { samples, lua } = JSON.parse(stdout);
    expect(lua.bySelf[0].self).toBeGreaterThan(0.8 * samples);
  });
});
