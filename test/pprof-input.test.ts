import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { metricsOf, totalOf, totalsBy } from '@ljprof/profile';
import { Profile as Message, StringTable } from 'pprof-format';
import {
  diffProfiles,
  formatProfile,
  metricInfo,
  readProfile,
  readProfiles,
  topFunctions,
} from '../packages/node/src/library';
import { output, run } from './support/command';
import { dumpPath, scratchFolder, testData } from './support/files';
import { stackLines } from './support/text-profile';

const goProfile = (name) => testData('pprof', `go-${name}.pb.gz`);
const throughPprof = async (profile, options = {}) =>
  readProfile(await buffer(formatProfile(profile, { format: 'pprof', ...options })));
const tableOf = (profile, metric) =>
  topFunctions(profile, metric).map(({ frame, self, total }) => [
    frame.kind,
    frame.name,
    self,
    total,
  ]);

/** A file with one function for each sample. `types` and `periodType` are such as `cpu/nanoseconds`. */
function pprofOf(types, samples, { periodType = types[0], period = 0, labels = {} } = {}) {
  const stringTable = new StringTable();
  const typeOf = (each) => ({
    type: stringTable.dedup(each.split('/')[0]),
    unit: stringTable.dedup(each.split('/')[1]),
  });
  const label = Object.entries(labels).map(([key, value]) => ({
    key: stringTable.dedup(key),
    str: stringTable.dedup(value),
  }));
  return new Message({
    stringTable,
    sampleType: types.map(typeOf),
    periodType: typeOf(periodType),
    period,
    sample: Object.values(samples).map((value, at) => ({ locationId: [at + 1], value, label })),
    location: Object.keys(samples).map((_, at) => ({ id: at + 1, line: [{ functionId: at + 1 }] })),
    function: Object.keys(samples).map((name, at) => ({
      id: at + 1,
      name: stringTable.dedup(name),
    })),
  }).encode();
}

describe('our own export comes back with the same figures', () => {
  test.each([
    dumpPath('luajit/cpu-jit'),
    dumpPath('luajit/mem-reload'),
    dumpPath('tarantool/cpu-shop'),
    ...['cpu', 'native', 'memory'].map((mode) => testData('recordings', `v1-${mode}.ljprof`)),
    ...['cpu', 'heap', 'mutex'].map(goProfile),
  ])('%s', async (path) => {
    const profile = await readProfile(path);
    const back = await throughPprof(profile);
    const metrics = metricsOf(profile).filter((name) => !metricInfo(profile, name).isDerived);
    expect([back.kind, metricsOf(back)[0]]).toEqual([profile.kind, metrics[0]]);
    for (const metric of metrics) {
      expect(stackLines(back, metric)).toEqual(stackLines(profile, metric));
      expect(tableOf(back, metric)).toEqual(tableOf(profile, metric));
      expect(
        diffProfiles(profile, back, { metric }).changes.filter(
          ({ before, after }) => before !== after,
        ),
      ).toEqual([]);
    }
    for (const label of ['state', 'fiber', 'instance', 'tenant'])
      expect(totalsBy(back, label)).toEqual(totalsBy(profile, label));
    if (profile.interval) expect(back.interval).toBe(profile.interval);
  });

  test("a cut dump's caveat comes back as a warning", async () => {
    const back = await throughPprof(await readProfile(dumpPath('tarantool/mem-killed')));
    expect(back.warnings).toContainEqual(
      expect.objectContaining({ code: 'comment', message: expect.stringMatching(/cut short/) }),
    );
  });
});

describe('a metric is data', () => {
  const CASES = {
    wall: [
      'cpu',
      [
        ['samples/count', 'cpu/nanoseconds', 'wall/nanoseconds'],
        { a: [1, 1e7, 1.5e9], b: [0, 0, 5e8] },
      ],
      '2.00 s',
    ],
    retained_space: [
      'heap',
      [['retained_objects/count', 'retained_space/bytes'], { a: [3, 3072], b: [1, 1024] }],
      '4.00 KiB',
    ],
    joules: ['joules', [['joules/sparks'], { a: [30], b: [10] }], '40 sparks'],
  };
  const cwd = scratchFolder();

  test.each(Object.entries(CASES))(
    '%s needs no writer of its own',
    async (metric, [kind, [types, samples], sum]) => {
      writeFileSync(join(cwd, metric), pprofOf(types, samples));
      const profile = await readProfile(join(cwd, metric));
      expect([profile.kind, metricsOf(profile)[0]]).toEqual([kind, metric]);
      expect(output(['report', metric], { cwd })).toMatch(
        new RegExp(`(${metric}|heap snapshot,) ${sum}[^]*75.0% +a\\n`),
      );
      expect(output(['diff', metric, metric], { cwd })).toContain(sum);
      for (const format of ['folded', 'svg', 'speedscope', 'firefox', 'chrome', 'csv'])
        expect(await text(formatProfile(profile, { format }))).not.toMatch(/^$|NaN|undefined/);
      expect(stackLines(await throughPprof(profile))).toEqual(stackLines(profile));
      expect(totalOf(await readProfiles([join(cwd, metric), join(cwd, metric)], { jobs: 1 }))).toBe(
        2 * totalOf(profile),
      );
    },
  );

  test('chance is judged by samples, and not by nanoseconds', async () => {
    const side = (a) =>
      readProfile(pprofOf(['wait/nanoseconds'], { a: [a * 1e7], b: [100e7] }, { period: 1e7 }));
    for (const absolute of [false, true]) {
      const isNoise = async (a) =>
        diffProfiles(await side(100), await side(a), { absolute }).changes[0].noise;
      expect([await isNoise(110), await isNoise(400)]).toEqual([true, false]);
    }
  });

  test("Pyroscope's CPU times become samples, whatever its period", async () => {
    for (const period of [4e6, 1e9, 0]) {
      const profile = await readProfile(
        pprofOf(['cpu/nanoseconds'], { a: [12e6], b: [8e6] }, { period }),
      );
      expect([profile.interval, stackLines(profile)]).toEqual([4, ['a 3', 'b 2']]);
    }
  });

  test('no name in a file takes the place of a field', async () => {
    const labels = Object.fromEntries(['stack', '__proto__', 'vm_state'].map((key) => [key, 'x']));
    const profile = await readProfile(
      pprofOf(['alloc_space/count', 'constructor/count'], { a: [1, 2] }, { labels }),
    );
    expect(metricsOf(profile)).toEqual(['constructor_count', 'alloc_space_count']);
    expect(Object.keys(profile.rows)).toEqual([
      'stack',
      'pprof.__proto__',
      'pprof.stack',
      'vm_state',
    ]);
  });
});

describe('a file that gives no result says why', () => {
  const whole = gunzipSync(readFileSync(goProfile('cpu')));

  test.each([
    [/cut short/, whole.subarray(0, -3)],
    [/joined/, Buffer.concat([whole, whole])],
    [/negative values/, pprofOf(['cpu/nanoseconds'], { a: [-5] })],
    [/not one value for each/, pprofOf(['cpu/nanoseconds'], { a: [1, 2] })],
    [
      /limit of 32 sample types/,
      pprofOf(
        Array.from({ length: 33 }, (_, at) => `m${at}/count`),
        {},
      ),
    ],
    [/limit of 2,000,000 samples/, Buffer.concat([whole, Buffer.alloc(4_000_002, '\x12\0')])],
  ])('%s', (message, bytes) => expect(readProfile(bytes)).rejects.toThrow(message));

  test('a wrong label or metric lists the right ones', () => {
    expect(run(['folded', goProfile('cpu'), '--by', 'user'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/labels tenant/),
    });
    expect(run(['folded', goProfile('mutex'), '--metric', 'cpu'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/has delay, contentions/),
    });
  });
});
