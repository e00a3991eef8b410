// PYROSCOPE=PATH names a Pyroscope binary. Each profile is pushed to it, and queried back.
import { execFileSync } from 'node:child_process';
import { totalOf } from '@ljprof/profile';
import {
  pushProfile,
  readProfile,
  topFunctions,
  watchProfiles,
} from '../../packages/node/src/library';
import { dumpPath, RECORDINGS } from '../support/files';
import { startRealPyroscope } from '../support/real-pyroscope';
import { useTarantool } from '../support/tarantool';
import { textProfile } from '../support/text-profile';
import { loopbackServers } from './support';

const SAMPLES = 'process_cpu:samples:count:cpu:nanoseconds';
const CPU = 'process_cpu:cpu:nanoseconds:cpu:nanoseconds';
const MEMORY = {
  alloc_objects: 'count',
  alloc_space: 'bytes',
  inuse_objects: 'count',
  inuse_space: 'bytes',
};
const MINUTE = 60_000;

const binary = process.env.PYROSCOPE;
if (!binary) process.stderr.write('Skipped "a real Pyroscope": set PYROSCOPE to its binary\n');

(binary ? describe : describe.skip).each(['v1', 'v2'])(
  'a real Pyroscope with storage %s',
  (storage) => {
    const startTarantool = useTarantool();
    const serve = loopbackServers();
    let server;
    beforeAll(async () => void (server = await startRealPyroscope(binary, storage)));
    afterAll(() => server?.close());
    const push = (profile, service, options = {}) =>
      pushProfile(profile, { url: server.url, service, ...options });
    const totalIn = async (type, service, period?) =>
      (await server.query(type, `service_name="${service}"`, period)).total;

    test('listens on loopback alone', () => {
      const sockets = execFileSync('ss', ['-Hlntup'], { encoding: 'utf8' }).split('\n');
      const own = sockets.filter((line) => line.includes(`pid=${server.pid},`));
      expect(new Set(own.map((line) => line.split(/\s+/)[4].replace(/:\d+$/, '')))).toEqual(
        new Set(['127.0.0.1']),
      );
    });

    test.each(RECORDINGS)('%s comes back with its totals', async (name) => {
      const profile = await readProfile(dumpPath(name));
      const service = name.replace('/', '-');
      await push(profile, service, { interval: 4 });
      if (profile.kind === 'memory') {
        for (const [metric, unit] of Object.entries(MEMORY))
          expect(await totalIn(`memory:${metric}:${unit}:space:bytes`, service)).toBe(
            totalOf(profile, metric),
          );
        return;
      }
      expect(await totalIn(SAMPLES, service)).toBe(totalOf(profile));
      expect(await totalIn(CPU, service)).toBe(4e6 * totalOf(profile));
    });

    test('each function and VM state keeps its samples, and a dump with no interval has no CPU time', async () => {
      const profile = await readProfile(dumpPath('tarantool/cpu-shop'));
      await push(profile, 'plain');
      const own = topFunctions(profile).filter(({ self }) => self > 0);
      expect((await server.query(SAMPLES, 'service_name="plain"')).self).toEqual(
        Object.fromEntries(own.map(({ frame, self }) => [frame.name, self])),
      );
      const inCollector = profile.values.samples.filter(
        (_, row) => profile.rows.state[row] === 'GC',
      );
      expect((await server.query(SAMPLES, 'service_name="plain",vm_state="GC"')).total).toBe(
        inCollector.reduce((a, b) => a + b),
      );
      expect(
        new Set((await server.series('plain')).map((labels) => labels.__profile_type__)),
      ).toEqual(new Set([SAMPLES]));
    });

    test('6,000 fibers make one series of each type', async () => {
      const lines = Array.from({ length: 6000 }, (_, n) => `main;f${n} 1`);
      const plain = textProfile(...lines);
      await push({ ...plain, rows: { ...plain.rows, fiber: lines } }, 'fibers', { interval: 10 });
      expect([(await server.series('fibers')).length, await totalIn(SAMPLES, 'fibers')]).toEqual([
        2, 6000,
      ]);
    });

    test('a recording has its own date, and one that is too old is refused in plain words', async () => {
      const startTime = Date.now() - 30 * MINUTE;
      const profile = { ...textProfile('main 7'), startTime, duration: 15_000, interval: 10 };
      await push(profile, 'dated');
      expect(
        await totalIn(SAMPLES, 'dated', { start: startTime - 1000, end: startTime + 1000 }),
      ).toBe(7);
      expect(await totalIn(SAMPLES, 'dated', { start: startTime + MINUTE })).toBe(0);
      await expect(push({ ...profile, startTime: startTime - 60 * MINUTE }, 'old')).rejects.toThrow(
        /too old: it is dated .*--time now/,
      );
      await expect(push({ ...profile, startTime: startTime + 60 * MINUTE }, 'new')).rejects.toThrow(
        /dated in the future/,
      );
    });

    test('a second push after a partial failure counts each part once', async () => {
      const lines = Array.from(
        { length: 17_000 },
        (_, n) => `a${n % 200};b${Math.floor(n / 200)} 1`,
      );
      const profile = { ...textProfile(...lines), startTime: Date.now() - MINUTE, interval: 10 };
      let pushes = 0;
      const gateway = await serve(({ url }, response) =>
        url.endsWith('/Push') && pushes++ === 0
          ? response.writeHead(307, { Location: `${server.url}/push.v1.PusherService/Push` }).end()
          : response.writeHead(400).end(),
      );
      await expect(push(profile, 'twice', { url: gateway.url })).rejects.toThrow(
        "1 of the profile's 2 parts arrived",
      );
      expect(await totalIn(SAMPLES, 'twice')).toBeLessThan(17_000);
      await push(profile, 'twice');
      expect(await totalIn(SAMPLES, 'twice')).toBe(17_000);
      await push(profile, 'twice');
      expect(await totalIn(SAMPLES, 'twice')).toBe(17_000);
    });

    test('a profile with the same date and total, but other labels, is not taken for a copy', async () => {
      const plain = { ...textProfile('main 5'), startTime: Date.now() - MINUTE, interval: 10 };
      const from = (instance) => ({ ...plain, rows: { ...plain.rows, instance: [instance] } });
      const pushes = [
        [from('a.b'), { labels: { zone: 'eu' } }],
        [from('a+b'), {}],
        [from('a.b'), {}],
        [plain, {}],
      ];
      for (const [profile, options] of [...pushes, ...pushes])
        await push(profile, 'alike', options);
      expect(await totalIn(SAMPLES, 'alike')).toBe(5 * pushes.length);
    });

    test('a window whose answer was lost counts once', async () => {
      let pushes = 0;
      const gateway = await serve(({ url, body }, response) => {
        const isLost = url.endsWith('/Push') && pushes++ === 0;
        void fetch(server.url + url, {
          method: 'POST',
          headers: { 'Content-Type': 'application/json' },
          body,
        })
          .then((reply) => reply.text())
          .then((text) => (isLost ? response.destroy() : response.end(text)));
        return true;
      });
      const tarantool = await startTarantool('watched.lua');
      const stop = new AbortController();
      const onWarning = ({ code }) => code === 'resumed' && stop.abort();
      const options = {
        every: 0.5,
        signal: stop.signal,
        onWarning,
        push: { url: gateway.url, service: 'lost' },
      };
      let samples = 0;
      for await (const { profile } of watchProfiles(tarantool.console, options))
        samples += totalOf(profile);
      expect([samples > 0, await totalIn(SAMPLES, 'lost')]).toEqual([true, samples]);
    });

    test('the windows of a watch add up, for each instance', async () => {
      const servers = [await startTarantool('watched.lua'), await startTarantool('watched.lua')];
      const stop = new AbortController();
      const options = {
        every: 0.5,
        signal: stop.signal,
        push: { url: server.url, service: 'watched' },
      };
      const totals = new Map();
      let windows = 0;
      for await (const { profile } of watchProfiles(
        servers.map((each) => each.console),
        options,
      )) {
        const [{ instance }] = profile.inputs;
        totals.set(instance, (totals.get(instance) ?? 0) + totalOf(profile));
        if (++windows === 10) stop.abort();
      }
      expect(totals.size).toBe(2);
      for (const [instance, samples] of totals)
        expect(
          (await server.query(CPU, `service_name="watched",instance="${instance}"`)).total,
        ).toBe(1e7 * samples);
    });
  },
);
