import { setTimeout as sleep } from 'node:timers/promises';
import { readProfile } from '../../packages/node/src/library';
import { output } from '../support/command';
import { folderForEachTest } from '../support/files';
import { startRecord, until, useTarantool } from '../support/tarantool';
import { describeWith } from '../support/tools';

const named = (list, part) => list.find(({ name }) => name.includes(part));
const standingIn = (groups, part) =>
  groups.find(({ stack }) => stack.some((name) => name.includes(part)));
const ENGINES = [
  ['from outside', []],
  ['in the process', ['--in-process']],
];

/** A thread that is kept from running changes where requests wait, so a loaded machine gets this much more room. */
const slackOf = ({ fibers, stalls }, milliseconds) =>
  Math.max(
    named(fibers, 'sched')?.milliseconds ?? 0,
    stalls.reduce((sum, stall) => sum + stall.milliseconds, 0),
  ) /
  milliseconds /
  2;

describeWith(['tarantool'], 'waits and stalls of a real server', () => {
  const start = useTarantool(process.env.TARANTOOL);
  const cwd = folderForEachTest();
  const stacks = (...args) => JSON.parse(output(['stacks', ...args, '--json'], { cwd }));

  /** With `requests`, it waits until its client has sent that many. */
  async function serve(incident, requests) {
    const path = `../incidents/${incident}.lua`;
    const server = await start('../incidents/serve.lua', path);
    if (requests) server.launch(path, 'client');
    const sent = 'return box.stat().CALL.total + box.stat.net().REQUESTS.total';
    await until(async () => (await server.evaluate(sent)) >= (requests ?? 0), 'the client');
    return server;
  }

  async function reportOf(recording) {
    const { status, stdout, stderr } = await recording;
    expect([status, stderr]).toEqual([0, expect.not.stringMatching(/error|damaged|ended early/)]);
    return JSON.parse(stdout);
  }
  const record = (...args) => startRecord([...args, '--json', '--top', '100'], { cwd });

  test('a request that queues at a lock has 7/8 of its time there', async () => {
    const server = await serve('queue_at_lock', 20);
    const before = await server.state();
    const report = await reportOf(record(server.console, '--wall', '--seconds', '4'));
    const { requests, still } = report;
    const [lock, bank] = named(requests, '[call] checkout').waits;
    expect(lock).toMatchObject({
      name: 'channel:put',
      at: expect.stringMatching(/^checkout .*:12\)/),
    });
    expect(bank).toMatchObject({
      name: 'fiber.sleep',
      at: expect.stringMatching(/^ask_bank .*:7\)/),
    });
    expect(Math.abs(lock.share - 7 / 8)).toBeLessThan(0.03 + slackOf(report, 4000));
    expect(standingIn(still, 'idle_worker').count).toBe(200);
    expect(await server.state()).toEqual(before);
  });

  test('waits of microseconds have their share', async () => {
    const server = await serve('short_waits', 20);
    await server.evaluate('return truth()');
    const report = await reportOf(record(server.console, '--wall', '--seconds', '5'));
    const { writing } = await server.evaluate('return truth()');
    const { share } = named(named(report.requests, '[call] save').waits, '[wal]');
    expect(Math.abs(share - writing)).toBeLessThan(0.09 + slackOf(report, 5000));
  });

  test('in the process, a wait of a request that also works has a range that holds the truth', async () => {
    const server = await serve('short_waits', 20);
    await server.evaluate('return truth()');
    const report = await reportOf(
      record(server.console, '--wall', '--in-process', '--seconds', '3'),
    );
    const { writing } = await server.evaluate('return truth()');
    const { waits } = named(report.fibers, 'save');
    const { share, leastShare } = waits.find(({ at }) => at.includes(':17)'));
    expect(leastShare).toBeLessThan(Math.min(share - 0.03, writing + 0.12));
    expect(share).toBeGreaterThan(writing - 0.12);
  });

  test('in the process, the same wait shows under its function', async () => {
    const server = await serve('queue_at_lock', 20);
    const args = [server.console, '--wall', '--in-process', '--seconds', '4'];
    const report = await reportOf(record(...args));
    const { fibers, still } = report;
    const [lock] = named(fibers, 'checkout').waits;
    expect(lock.name).toBe('channel:put');
    expect(lock.share - lock.leastShare).toBeLessThan(0.03);
    expect(Math.abs(lock.share - 7 / 8)).toBeLessThan(0.05 + slackOf(report, 4000));
    expect(standingIn(still, 'idle_worker').count).toBe(200);
  });

  test('among 10,000 fibers, some are read and stand for the rest', async () => {
    const server = await serve('crowd', 20);
    const report = await reportOf(record(server.console, '--wall', '--seconds', '8'));
    expect(Math.abs(named(report.requests, 'checkout').waits[0].share - 7 / 8)).toBeLessThan(
      0.05 + slackOf(report, 8000),
    );
    const poller = named(report.fibers, 'poller');
    expect(Math.abs(poller.milliseconds / 8000 - 3000)).toBeLessThan(450);
    expect(
      Math.abs(poller.waits.find(({ at }) => at.startsWith('rest')).share - 0.75),
    ).toBeLessThan(0.15);
    expect(Math.abs(standingIn(report.still, 'subscriber').count - 6800)).toBeLessThan(700);
    expect(standingIn(stacks(server.console).fibers, 'subscriber').count).toBe(6800);
  });

  test('names the WAL and net.box, and finds no stall where all fibers yield in time', async () => {
    const server = await serve('waits', 20);
    const args = [server.console, '--wall', '--seconds', '5', '-o', 'busy.ljprof'];
    const { requests, fibers } = await reportOf(record(...args));
    expect(named(requests, 'save').waits[0].name).toBe('[wal]');
    expect(named(requests, 'forward').waits[0].name).toBe('[net.box]');
    expect(named(fibers, 'crunch').running).toBeGreaterThan(0);
    // A loaded machine may keep the thread from running, which is a stall.
    const [{ stalls }] = (await readProfile(`${cwd}/busy.ljprof`)).inputs;
    expect(stalls.filter(({ start, end, cpuShare }) => cpuShare * (end - start) >= 50)).toEqual([]);
  });

  test.each(ENGINES)('finds the four kinds of stall %s', async (_, flags) => {
    const server = await serve('stalls');
    const recording = record(server.console, '--seconds', '600', ...flags);
    await until(async () => (await server.state()).includes('fiber ljprof'));
    await server.evaluate('for name in pairs(truth()) do truth()[name] = nil end return true');
    let truth;
    await until(
      async () => Object.keys((truth = await server.evaluate('return truth()'))).length === 4,
    );
    await sleep(200);
    recording.child.kill('SIGINT');
    const { stalls } = await reportOf(recording);
    // A sampler that is kept from running sees less of a stall. The benchmark measures the lengths on a quiet machine.
    const isAsLong = (name) => (stall) =>
      Math.abs(stall.milliseconds - truth[name]) <= 20 + truth[name] / 4;
    expect(stalls.length).toBeGreaterThanOrEqual(4);
    expect(Object.keys(truth).filter((name) => stalls.some(isAsLong(name))).length).toBeGreaterThan(
      1,
    );
    const endOf = (part) => standingIn(stalls, part).stack.join(';');
    if (flags.length > 0) return expect(endOf('[blocked]')).toBe('[blocked]');
    expect(endOf('stalls.rebuild')).toMatch(/stalls\.rebuild \(.*:9\)/);
    expect(standingIn(stalls, 'stalls.report').fiber).toBe('lua');
    expect(endOf('stalls.report')).toMatch(/:13\);box\.execute/);
    expect(endOf('stalls.tidy')).toMatch(/:18\);collectgarbage/);
    expect(endOf('stalls.resolve')).toMatch(/:25\).*;\[blocked\]$/);
  });

  test.each(ENGINES)(
    'waits for a stall %s, and sees a stopped process as one',
    async (_, flags) => {
      const server = await serve('queue_at_lock');
      const recording = record(server.console, '--until-stall', '900', ...flags);
      await until(async () => (await server.state()).includes('fiber ljprof'));
      server.child.kill('SIGSTOP');
      await sleep(1500);
      server.child.kill('SIGCONT');
      const [stall] = (await reportOf(recording)).stalls;
      expect(stall).toMatchObject({ ended: true });
      expect(stall.milliseconds).toBeGreaterThanOrEqual(900);
      expect(stall.stack.at(-1)).toBe(flags.length > 0 ? '[blocked]' : '[stopped]');
    },
  );

  test('in the process, a stall that begins in the turn of the start is seen whole', async () => {
    const server = await serve('queue_at_lock');
    output(['agent', '-o', 'ljprof.lua'], { cwd });
    await server.evaluate(`local agent = dofile('${cwd}/ljprof.lua')
      assert(agent.start({path = '${server.dir}/first.samples', in_process = true}))
      local now = require('clock').monotonic local stop = now() + 0.3
      while now() < stop do require('ffi').C.ljprof2_usleep(20e3) end
      require('fiber').sleep(0.05)
      return assert(agent.stop())`);
    const { stalls } = JSON.parse(output(['report', `${server.dir}/first.samples`, '--json']));
    expect(standingIn(stalls, '[blocked]').milliseconds).toBeGreaterThanOrEqual(300);
  });

  test('says so if no stall comes in time', async () => {
    const server = await serve('queue_at_lock');
    const args = [server.console, '--until-stall', '60000', '--seconds', '0.5'];
    expect((await startRecord(args, { cwd })).stdout).toContain('No stall of 60,000 ms came');
  });

  test('reports a stall that does not end, and the loop of the stuck server', async () => {
    const server = await serve('stuck');
    const [stall] = (await reportOf(record(server.console, '--until-stall', '1000'))).stalls;
    expect(stall.ended).toBe(false);
    expect(stall.stack.join()).toMatch(/find_slot \(.*:[67]\)/);
    for (const target of [[server.console], [server.iproto], ['--pid', `${server.child.pid}`]]) {
      const { running } = stacks(...target);
      expect(running.stack.join()).toMatch(/find_slot \(.*:[67]\)/);
      expect(running.stalledMilliseconds).toBeGreaterThan(stall.milliseconds);
    }
  });

  test('a deadlock shows in the stacks, and among the requests', async () => {
    const server = await serve('deadlock', 2);
    await until(() => server.evaluate('return truth()'), 'the deadlock');
    const { fibers } = stacks(server.console);
    for (const [name, line] of [
      ['transfer', 8],
      ['audit', 15],
    ])
      expect(fibers.find(({ request }) => request === `[call] ${name}`)).toMatchObject({
        count: 1,
        stack: [`[call] ${name}`, expect.stringContaining(`deadlock.lua:${line})`), 'channel:put'],
      });
    const { requests } = await reportOf(record(server.console, '--wall', '--seconds', '0.5'));
    expect(named(requests, 'audit').waits).toMatchObject([{ name: 'channel:put', share: 1 }]);
  });

  test.each(ENGINES)('a leak of fibers leads the stacks %s', async (_, flags) => {
    const server = await serve('fiber_leak', 1);
    await until(async () => (await server.evaluate('return truth()')) === 500, 'the leak');
    const [leak] = stacks(server.console, ...flags).fibers;
    expect(leak).toMatchObject({
      count: 500,
      stack: [expect.stringMatching(/^await_reply .*:7\)/), 'cond:wait'],
    });
    expect(leak.names.map(({ name, count }) => `${name} ${count}`).sort()).toEqual(
      flags.length > 0 ? [] : ['reply-0 250', 'reply-1 250'],
    );
  });
});
