import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { totalOf } from '@ljprof/profile';
import { recordProfile, topFunctions } from '../../packages/node/src/library';
import { output } from '../support/command';
import { folderForEachTest } from '../support/files';
import { childrenOf, startRecord, until, useTarantool } from '../support/tarantool';
import { describeWith } from '../support/tools';

const isRecording = async (server) => (await server.state()).includes('fiber ljprof');

describeWith(['tarantool'], 'recording the CPU of a real server', () => {
  const start = useTarantool();
  const cwd = folderForEachTest();
  const record = (args, env) => startRecord(args, { cwd, env });

  test('tells its progress, names functions by their source, and leaves nothing behind', async () => {
    const server = await start('two_handlers.lua');
    const before = await server.state();
    const progress = [];
    const onProgress = (each) => progress.push(each);
    const profile = await recordProfile(server.console, { seconds: 2, onProgress });
    expect(topFunctions(profile)[0].frame.name).toBe('score (two_handlers.lua:33)');
    expect([progress[0].left > 1000, progress.at(-1).left]).toEqual([true, 0]);
    expect([await server.state(), profile.warnings]).toEqual([before, []]);
    expect([readdirSync(server.temporary), childrenOf(server.child.pid)]).toEqual([[], []]);
  });

  test('logs in to the binary port, and neither prints nor stores the password', async () => {
    const { iproto } = await start('two_handlers.lua');
    const args = [`ops@${iproto}`, '--seconds', '0.5', '-o', 'login.ljprof'];
    const { status, stdout, stderr } = await record(args, { LJPROF_PASSWORD: 'secret' });
    expect([status, stdout]).toEqual([0, expect.stringContaining('checkout')]);
    expect(stdout + stderr).not.toContain('secret');
    const refused = await record([`ops:hunter2@${iproto}`]);
    expect([refused.status, refused.stderr]).toEqual([1, expect.stringMatching(/password/i)]);
    expect(refused.stderr).not.toContain('hunter2');
    await record([`ops:secret@${iproto}`, '--seconds', '0.2', '--no-sources', '-o', 'bare.ljprof']);
    expect(gunzipSync(readFileSync(join(cwd, 'bare.ljprof'))).includes('secret')).toBe(false);
  });

  test('Ctrl-C keeps what there is', async () => {
    const server = await start('two_handlers.lua');
    const recording = record([server.console, '--seconds', '600', '-o', 'early.ljprof']);
    await until(() => isRecording(server));
    await sleep(500);
    recording.child.kill('SIGINT');
    expect(await recording).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('checkout'),
    });
  });

  test('the server stops when the client is killed, and can be recorded again', async () => {
    const server = await start('two_handlers.lua');
    const before = await server.state();
    const recording = record([server.console, '--seconds', '600', '-o', 'killed.ljprof']);
    await until(() => isRecording(server));
    recording.child.kill('SIGKILL');
    await until(async () => !(await isRecording(server)), 'the agent to leave');
    expect(await server.state()).toEqual(before);
    expect(totalOf(await recordProfile(server.console, { seconds: 1 }))).toBeGreaterThan(0);
  });

  test('what had arrived is kept when the server dies', async () => {
    const server = await start('two_handlers.lua');
    const onProgress = ({ fetchedBytes }) => fetchedBytes > 10_000 && server.child.kill('SIGKILL');
    const profile = await recordProfile(server.console, { seconds: 600, onProgress });
    expect(totalOf(profile)).toBeGreaterThan(0);
    expect(profile.warnings[0].code).toBe('cut');
  });

  test('the server stops at the size limit', async () => {
    const server = await start('two_handlers.lua');
    const { duration } = await recordProfile(server.console, { seconds: 100, maxSize: 2000 });
    expect(duration).toBeLessThan(60_000);
  });

  test("someone else's profiler is left alone", async () => {
    const server = await start('two_handlers.lua');
    await server.evaluate(
      `rawset(_G, 'ticks', 0) require('jit.profile').start('li4', function() ticks = ticks + 1 end) return true`,
    );
    const inside = recordProfile(server.console, { inProcess: true });
    await expect(inside).rejects.toThrow(/another profiler is running/);
    expect(totalOf(await recordProfile(server.console, { seconds: 1 }))).toBeGreaterThan(0);
    const ticks = await server.evaluate('return ticks');
    await until(async () => (await server.evaluate('return ticks')) > ticks, 'its next tick');
  });

  test('several servers give a file each, and a merged report', async () => {
    const servers = [await start('two_handlers.lua'), await start('served.lua', 'sort')];
    const { stdout } = await record([
      ...servers.map(({ console }) => console),
      '--seconds',
      '1',
      '-o',
      'cluster/',
    ]);
    expect(readdirSync(join(cwd, 'cluster'))).toEqual([
      expect.stringMatching(/\.ljprof$/),
      expect.stringMatching(/\.ljprof$/),
    ]);
    expect(stdout).toMatch(/two_handlers\.lua/);
    expect(stdout).toMatch(/served\.lua/);
  });

  test('names from the server stay text', async () => {
    const server = await start('two_handlers.lua', 'iproto');
    await server.evaluate(String.raw`local f = require('fiber')
      f.new(loadstring('local f = ... f.name("a\\nend 1") while true do for i = 1, 1e6 do end f.yield() end', '@../../\27[2J x.lua'), f)
      return true`);
    await record([server.console, '--seconds', '1', '-o', 'names.ljprof']);
    expect(output(['folded', 'names.ljprof', '--by', 'fiber'], { cwd })).toMatch(
      /a\\x0Aend 1.*;\.\.\/\.\.\/\\x1B\[2J x\.lua:0/,
    );
  });

  test('an address with no server behind it is named', async () => {
    const { status, stderr } = await record([join(cwd, 'absent.sock')]);
    expect([status, stderr]).toEqual([1, expect.stringContaining('absent.sock')]);
  });
});

describeWith(['luajit'], 'the agent in plain LuaJIT', () => {
  const cwd = folderForEachTest();

  test('writes a file that the commands read, with its source', () => {
    writeFileSync(join(cwd, 'ljprof.lua'), output(['agent']));
    writeFileSync(
      join(cwd, 'app.lua'),
      `local agent = require('ljprof')
      local function spin() local h = 1 for i = 1, 1e5 do h = (h * 33 + i) % 1000003 end return h end
      assert(agent.start({path = 'cpu.samples', interval = 4}))
      while os.clock() < 0.5 do spin() end
      assert(agent.stop() == 'request')
      assert(select(3, agent.start({path = 'cpu.samples'})) == 'bad-option')`,
    );
    execFileSync('luajit', ['app.lua'], { cwd });
    expect(output(['folded', 'cpu.samples'], { cwd })).toMatch(
      /app\.lua:0\)?;spin \(app\.lua:2\) \d\d/,
    );
  });
});
