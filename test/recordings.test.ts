// Every real recording against its right answers.
import { originalBytes } from '@ljprof/base';
import { describeChunk } from '@ljprof/dump';
import { readEvents, readProfile } from '../packages/node/src/library';
import { topFunctions, totalOf } from '@ljprof/profile';
import { dumpPath, expectedOf, RECORDINGS } from './support/files';
import { framesOfStack, stackLines } from './support/text-profile';

function addUp(entries) {
  const sums = new Map();
  for (const [key, value] of entries) if (value) sums.set(key, (sums.get(key) ?? 0) + value);
  return sums;
}

/** The answers spell names as recorded, with invalid UTF-8 replaced; these bring both sides to one spelling. */
const lossy = (name) => Buffer.from(originalBytes(name)).toString();
/** An event has its file as recorded, and a profile has it with no `./`. */
const plain = (name) => name.replace(/^\.\//, '');
function ourName(recorded) {
  const [, trace, start] = /^TRACE \[(\d+)\](?: started at (.*))?$/s.exec(recorded) ?? [];
  if (trace) return `[trace] ${start ? ourName(start) : `#${trace}`}`;
  const [, chunk, line] = /^(.*):(\d+)$/s.exec(recorded) ?? [];
  if (chunk === '?' || recorded === '?') return '[unknown]';
  if (chunk) return plain(`${lossy(describeChunk(Buffer.from(chunk)).file)}:${line}`);
  return recorded === 'INTERNAL' ? '[internal]' : recorded;
}
const answers = (byName) =>
  addUp(Object.entries(byName).map(([name, value]) => [ourName(name), value]));
const results = (entries) =>
  addUp(
    entries.map(([name, value]) => [
      plain(lossy(name)).replace(/^\[unknown\]:.*/, '[unknown]'),
      value,
    ]),
  );

describe.each(RECORDINGS)('%s', (name) => {
  const expected = expectedOf(name);
  let profile;
  beforeAll(async () => (profile = await readProfile(dumpPath(name))));

  test('has the totals of its answers, and of the VM', () => {
    const scalars = Object.entries(expected).filter(
      ([key, value]) => typeof value !== 'object' || key === 'vmstate',
    );
    expect(profile.dumps[0]).toMatchObject({
      ...Object.fromEntries(scalars),
      ...expected.countedByVm,
    });
    expect(totalOf(profile)).toBe(expected.samples ?? expected.allocatedBytes);
    expect(profile.warnings.some(({ code }) => code === 'cut')).toBe(!expected.complete);
  });

  if (expected.kind === 'memprof') {
    test.each([
      ['alloc_space', 'allocatedBytesBySite'],
      ['alloc_objects', 'allocationsBySite'],
      ['inuse_space', 'liveBytesBySite'],
    ])('has %s by site', (metric, key) => {
      const sites = topFunctions(profile, metric).map(({ frame, self }) => [
        frame.symbol ?? frame.name,
        self,
      ]);
      expect(results(sites)).toEqual(answers(expected[key]));
    });

    test("has sites' bytes at the peak that add up to it", () => {
      expect(totalOf(profile, 'peak_space')).toBe(expected.peakLiveBytes);
    });
    return;
  }

  test('has every Lua function and trace in its events', async () => {
    const functions = [];
    const traces = [];
    for await (const { lua, trace } of readEvents(dumpPath(name))) {
      const names = lua
        .filter(({ kind }) => kind === 'lua')
        .map((frame) => frame.name ?? '[unknown]');
      for (const each of new Set(names)) functions.push([each, 1]);
      if (trace)
        traces.push([
          `TRACE [${trace.number}]${trace.name ? ` started at ${plain(lossy(trace.name))}` : ''}`,
          1,
        ]);
    }
    expect(results(functions)).toEqual(answers(expected.samplesWithLuaFunction));
    const numbered = Object.entries(expected.samplesInTrace).map(([trace, count]) => [
      trace.replace(/(?<=started at ).*/s, ourName),
      count,
    ]);
    expect(addUp(traces)).toEqual(addUp(numbered));
  });

  test('has every trace in its profile, and no interpreter frame', () => {
    const totals = topFunctions(profile);
    const traces = totals
      .filter(({ frame }) => frame.kind === 'trace')
      .map(({ frame, total }) => [frame.name, total]);
    expect(results(traces)).toEqual(answers(expected.samplesInTrace));
    expect(totals.filter(({ frame }) => /^(lj_BC_|lj_ff_|_Z)/.test(frame.name))).toEqual([]);
  });

  if (name.startsWith('luajit/')) {
    test('loses no Lua frame and doubles none', async () => {
      const recorded = [];
      for await (const { lua } of readEvents(dumpPath(name))) {
        const named = lua
          .filter(({ kind }) => kind !== 'native')
          .map((frame) => plain(frame.name ?? `[unknown]:${frame.line}`));
        recorded.push([named.reverse().join(';'), 1]);
      }
      const joined = Array.from(profile.rows.stack, (stack, row) => {
        const frames = framesOfStack(profile.stacks, stack).map((frame) => profile.frames[frame]);
        const named = frames.filter(({ kind }) => kind === 'lua' || kind === 'builtin');
        return [named.map((frame) => frame.name).join(';'), profile.values.samples[row]];
      });
      expect(addUp(joined)).toEqual(addUp(recorded));
      expect(
        stackLines(profile).filter((line) => /\b(pmain|native_\w+);(.*;)?\1\b/.test(line)),
      ).toEqual([]);
      expect(profile.dumps[0].staleLuaStacks).toBe(0);
    });
  }
});

test('cpu-sandwich runs through Lua and C in order', async () => {
  const lines = stackLines(await readProfile(dumpPath('luajit/cpu-sandwich')));
  expect(lines).toContain(
    '_start;__libc_start_main;__libc_init_first;main;lua_cpcall;pmain;docall;lua_pcall;' +
      'sandwich.lua:0;record.lua:10;sandwich.lua:20;record.lua:26;sandwich.lua:15;native_each;' +
      'sandwich.lua:10;native_guard;lua_pcall;sandwich.lua:5;native_checksum;' +
      'ledger::Tree<9>::walk;ledger::Tree<8>::walk 763',
  );
});

test('cpu-shop has 165 samples in shop/pricing.lua:6', async () => {
  const functions = topFunctions(await readProfile(dumpPath('tarantool/cpu-shop')));
  expect(functions.find(({ frame }) => frame.name === 'shop/pricing.lua:6').total).toBe(165);
});

test('cpu-null-frames has its 22 null frames repaired', async () => {
  expect((await readProfile(dumpPath('tarantool/cpu-null-frames'))).dumps[0].nullHostFrames).toBe(
    22,
  );
});
