import { decodePprof } from '../../../../test/support/pyroscope';
import { stackLines, textProfile } from '../../../../test/support/text-profile';
import { writeChrome } from './chrome';
import { writeFirefox } from './firefox/firefox';
import { writePprof } from './pprof/encoder';
import { writeSpeedscope } from './speedscope';

// What the formats hold. test/exports opens them with their real readers.

const cpu = textProfile(
  'main;app.lua:3;string.rep 8 FFUNC',
  'main;app.lua:3 4',
  'main;sweep;[gc] 2 GC',
  'main;[jit record] 1 RECORD',
  'app.lua:3;[trace] app.lua:5 1 TRACE',
);

function memoryProfile(values) {
  const { rows, ...rest } = textProfile('app;app.lua:3 1', 'app;app.lua:9 1');
  const columns = Object.entries(values).map(([name, list]) => [name, Float64Array.from(list)]);
  return {
    ...rest,
    kind: 'memory',
    rows: { stack: rows.stack },
    values: Object.fromEntries(columns),
  };
}

const memory = memoryProfile({
  alloc_space: [2 ** 40 + 1, 7],
  alloc_objects: [3, 1],
  inuse_space: [0, 7],
  inuse_objects: [0, 1],
  peak_space: [9, 7],
  survived_space: [0, 0],
});

const withFrames = (profile, changes) => ({
  ...profile,
  frames: profile.frames.map((frame) => ({ ...frame, ...changes[frame.name] })),
});
const json = (write, profile, options = {}) => JSON.parse([...write(profile, options)].join(''));
const pprof = (profile, options = {}) =>
  decodePprof(Buffer.concat([...writePprof(profile, options)]));
const sum = (values) => values.reduce((total, value) => total + value, 0);

const labelled = textProfile('app.lua:3;app.lua:9;string.rep 2', 'app.lua:3 1');
labelled.stacks = {
  parent: Int32Array.of(-1, 0, 1, -1),
  frame: Int32Array.of(0, 1, 2, 0),
  line: Int32Array.of(4, 12, 0, 5),
};
Object.assign(labelled.rows, {
  stack: Int32Array.of(2, 3),
  line: [12, 5],
  fiber: ['main', ''],
  instance: ['a', 'a'],
  callers: ['recorded', 'estimated'],
});

describe('pprof', () => {
  test('a CPU sample has a count, a time and its state', () => {
    const { types, periodType, message, samples } = pprof(cpu, { interval: 0.5 });
    expect([types, periodType, message.period]).toEqual([
      ['samples:count', 'cpu:nanoseconds'],
      'cpu:nanoseconds',
      500_000,
    ]);
    expect(samples[2]).toEqual({
      stack: ['main', 'sweep', '[gc]'],
      values: [2, 1e6],
      labels: { vm_state: 'GC' },
    });
  });

  test("memory has Go's four types, and the chosen metric if that is another", () => {
    const usual = [
      'alloc_objects:count',
      'alloc_space:bytes',
      'inuse_objects:count',
      'inuse_space:bytes',
    ];
    expect(pprof(memory).types).toEqual(usual);
    const { types, samples, message } = pprof(memory, { metric: 'peak_space' });
    expect(types).toEqual([...usual, 'peak_space:bytes']);
    expect(message.stringTable.strings[message.defaultSampleType]).toBe('peak_space');
    expect(samples[0].values).toEqual([3, 2 ** 40 + 1, 0, 0, 9]);
  });

  test('inlined frames share the location of the function that holds them', () => {
    const profile = withFrames(textProfile('a;b;c;d 1', 'a;b 1', 'a 1', 'b 1'), {
      a: { address: 0xffff_ffff_ff60_0400n, symbol: '_Z1av' },
      b: { inlined: true },
      c: { inlined: true },
    });
    const { samples, message } = pprof(profile);
    expect(samples.map(({ stack }) => stack.join(''))).toEqual(['abcd', 'ab', 'a', 'b']);
    expect(message.location.map(({ line }) => line.length)).toEqual([1, 3, 2, 1, 1]);
    expect(message.location[1].address).toBe(0xffff_ffff_ff60_0400n);
    expect(message.stringTable.strings).toContain('_Z1av');
  });

  test('the mapping contains every address', () => {
    const addresses = { a: { address: 0x40_1000n }, b: { address: 0xffff_ffff_ff60_0400n } };
    const { mapping, location } = pprof(
      withFrames(textProfile('a;app.lua:3;b 1'), addresses),
    ).message;
    expect(mapping).toMatchObject([{ id: 1, memoryStart: 0, memoryLimit: 0xffff_ffff_ff60_0401n }]);
    expect(location.map(({ mappingId }) => mappingId)).toEqual([1, 1, 1]);
  });

  test("a recording's rows give labels, and the lines that ran or called", () => {
    const { samples, message } = pprof(labelled);
    expect(samples.map(({ labels }) => labels)).toEqual([
      { vm_state: 'LFUNC', fiber: 'main', instance: 'a' },
      { vm_state: 'LFUNC', callers: 'estimated', instance: 'a' },
    ]);
    const lines = message.sample.map(({ locationId }) =>
      locationId.map((id) => message.location[id - 1].line[0].line),
    );
    expect(lines).toEqual([[0, 12, 4], [5]]);
    expect(message.function.map(({ startLine }) => startLine)).toEqual([0, 9, 3]);
  });

  test('tables that take several pieces make one message', () => {
    const profile = textProfile(...Array.from({ length: 20_000 }, (_, n) => `main;f${n} 1`));
    const lines = pprof(profile).samples.map(({ stack }) => `${stack.join(';')} 1`);
    expect(lines.sort()).toEqual(stackLines(profile));
  });
});

describe('speedscope', () => {
  test('weights are milliseconds, and frames have their places', () => {
    const { profiles, shared } = json(writeSpeedscope, cpu, { interval: 4 });
    expect(profiles).toMatchObject([{ unit: 'milliseconds', endValue: 64 }]);
    expect(shared.frames).toContainEqual({ name: 'app.lua:3', file: 'app.lua', line: 3 });
  });

  test('memory has a view of each metric that has values, the chosen one first', () => {
    const { profiles, shared } = json(writeSpeedscope, memory, { metric: 'inuse_space' });
    expect(profiles.map(({ unit, endValue }) => [unit, endValue])).toEqual([
      ['bytes', 7],
      ['bytes', 2 ** 40 + 8],
      ['none', 4],
      ['none', 1],
      ['bytes', 16],
    ]);
    expect(profiles[1].samples.map((stack) => shared.frames[stack[1]].name)).toEqual([
      'app.lua:3',
      'app.lua:9',
    ]);
  });
});

describe('Firefox', () => {
  test('a function has a frame for each line that ran', () => {
    const { frameTable, funcTable } = json(writeFirefox, labelled).shared;
    const lines = frameTable.func.map((func, at) => [
      funcTable.lineNumber[func],
      frameTable.line[at],
    ]);
    expect(lines.sort()).toEqual([
      [null, null],
      [3, 4],
      [3, 5],
      [9, 12],
    ]);
  });

  test('frames have categories', () => {
    const { meta, shared } = json(writeFirefox, cpu);
    const categories = shared.frameTable.func.map((func, index) => [
      shared.stringArray[shared.funcTable.name[func]],
      meta.categories[shared.frameTable.category[index]].name,
    ]);
    expect(Object.fromEntries(categories)).toEqual({
      main: 'Native',
      sweep: 'Native',
      'app.lua:3': 'Lua',
      'string.rep': 'Lua',
      '[trace] app.lua:5': 'JIT',
      '[jit record]': 'JIT',
      '[gc]': 'GC',
    });
  });

  test('a terabyte is exact in a few thousand samples', () => {
    const { samples } = json(writeFirefox, memory).threads[0];
    expect([samples.weightType, sum(samples.weight)]).toEqual(['bytes', 2 ** 40 + 8]);
    expect(samples.length).toBeLessThan(11_000);
  });
});

describe('Chrome', () => {
  test('a sample is a sample, one interval after the last', () => {
    const { samples, timeDeltas, endTime, nodes } = json(writeChrome, cpu, { interval: 4 });
    expect([samples.length, endTime]).toEqual([16, 64_000]);
    expect(timeDeltas).toEqual([0, ...Array(15).fill(4000)]);
    expect(nodes[2].callFrame).toMatchObject({ url: 'app.lua', lineNumber: 2 });
  });

  test('a terabyte is exact in a few thousand samples', () => {
    const { samples, timeDeltas } = json(writeChrome, memory);
    expect(sum(timeDeltas)).toBe(2 ** 40 + 8);
    expect(samples.length).toBeLessThan(11_000);
  });
});

describe.each(Object.entries({ writePprof, writeSpeedscope, writeFirefox, writeChrome }))(
  '%s',
  (_, write) => {
    const bytes = (profile, options = {}) =>
      Buffer.concat(Array.from(write(profile, options), (piece) => Buffer.from(piece)));

    test('needs no recursion for a stack 65,000 deep', () => {
      expect(bytes(textProfile(`${'f;'.repeat(65_000)}leaf 1`)).includes('leaf')).toBe(true);
    });

    test('comes in small pieces', () => {
      const stacks = Array.from(
        { length: 50_000 },
        (_, n) => `a${n % 250};b${Math.floor(n / 250)} 1`,
      );
      const lengths = Array.from(write(textProfile(...stacks), {}), ({ length }) => length);
      expect(Math.max(...lengths)).toBeLessThan(sum(lengths) / 4);
    });

    test('names no frame that has no value, and writes no control code of a title', () => {
      const file = bytes(textProfile('main 1', 'unreached 0'), { title: 'a\x1b[31m' });
      expect(file.toString()).not.toMatch(/unreached|(?<!x1B)\[31m/);
    });

    test('says that callers are estimated', () => {
      expect(bytes(labelled).toString()).toMatch(/callers[^"]* estimated/);
    });

    test('says that the interval is assumed, unless the profile has its own', () => {
      expect(bytes(cpu).toString()).toContain('at an assumed 10 ms a sample');
      expect(bytes({ ...cpu, interval: 4 })).toEqual(bytes(cpu, { interval: 4 }));
      expect(bytes(cpu, { interval: 4 }).toString()).not.toContain('assumed');
    });

    test.each([0, -1, NaN, Infinity])('refuses an interval of %d', (interval) => {
      expect(() => [...write(cpu, { interval })]).toThrow('the interval must be from');
    });
  },
);
