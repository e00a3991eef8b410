// The commands that answer in the terminal, run as a user runs them.
import { Decoder } from '@ljprof/dump';
import { output, run } from './support/command';
import { dumpBytes, dumpPath, expectedOf } from './support/files';

const CPU = dumpPath('tarantool/cpu-shop');
const MEMORY = dumpPath('tarantool/mem-leak');
const json = (...args) => JSON.parse(output([...args, '--json']));
const foldedValues = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => Number(line.slice(line.lastIndexOf(' '))));
const sum = (values) => values.reduce((total, value) => total + value, 0);

describe('the command', () => {
  test('may follow its options, and is never the value of one', () => {
    expect(output(['--json', '--strict', 'info', CPU])).toBe(output(['info', CPU, '--json']));
    expect(output(['--focus', 'push', CPU])).toBe(output(['report', CPU, '--focus', 'push']));
  });

  test.each([[['help', 'export']], [['export', '--help']], [['-h', 'export']]])(
    'has its own help, by %j',
    (words) => expect(output(words)).toMatch(/^ljprof export DUMP\.\.\. \[options\][^]*--to /),
  );
});

describe('info', () => {
  test.each(['tarantool/cpu-shop', 'tarantool/mem-killed'])(
    '--json has the scalar answers of %s',
    (name) => {
      const scalars = Object.entries(expectedOf(name)).filter(
        ([key, value]) => typeof value !== 'object' || key === 'vmstate',
      );
      expect(json('info', dumpPath(name))).toMatchObject(Object.fromEntries(scalars));
    },
  );

  test('counts stale Lua stacks', () => {
    expect(output(['info', CPU])).toMatch(
      /Samples +2,479\n.*CFUNC +1,337 \(53\.9%\)[^]*Stale Lua stacks +2\d\d\n/,
    );
  });
});

describe('report', () => {
  test('is the default, and gives states, functions and traces', () => {
    const text = output([CPU, '--top', '4', '--interval', '4']);
    expect(text).toMatch(/CPU profile, 2,479 samples, 9\.92 s\n/);
    expect(text).toMatch(/GC +461 +18\.6%/);
    expect(text).toMatch(/165 +6\.7% +165 +6\.7% +shop\/pricing\.lua:6\n/);
    expect(text).toMatch(/163 +6\.6% +70 +\[trace\] shop\/pricing\.lua:8\n/);
    expect(text).toMatch(/by total\n.*\n.*fiber_loop\n/);
  });

  test('names its filters', () => {
    expect(output([CPU, '--focus', 'pricing'])).toMatch(/^Filtered by --focus pricing\n/);
  });

  test('--json follows the filters', () => {
    const { samples, vmstate, lua, traces } = json(
      'report',
      CPU,
      '--state',
      'trace,gc',
      '--top',
      '1',
    );
    expect({ samples, vmstate }).toEqual({ samples: 970, vmstate: { TRACE: 509, GC: 461 } });
    expect(lua.bySelf).toEqual([
      {
        name: 'shop/pricing.lua:6',
        kind: 'lua',
        self: 163,
        total: 163,
        file: 'shop/pricing.lua',
        line: 6,
      },
    ]);
    expect(traces).toEqual([{ name: '[trace] shop/pricing.lua:8', samples: 163, numbers: [70] }]);
  });

  test('of memory has every part, and explains what would mislead', () => {
    const text = output(['report', MEMORY]);
    for (const part of [
      'Allocated +46.1 MiB',
      '13.1 MiB ┤',
      'alloc_objects',
      'peak_space',
      'inuse_space',
      'Short-lived churn',
      'Block sizes',
      'growing.*shop/cache.lua:6',
      '\\[internal\\] is',
      'from before the recording',
    ]) {
      expect(text).toMatch(new RegExp(part));
    }
    expect(text).not.toMatch(/flood/);
    expect(output([dumpPath('tarantool/mem-symbol-flood')])).toMatch(
      /^[^\n]*\nThe profiler wrote its C symbols again[^]*`ljprof record --memory`/,
    );
  });

  test('of memory with --json has totals and sites by metric', () => {
    const { totals, sites } = json('report', MEMORY, '--metric', 'alloc_space', '--top', '1');
    expect(totals).toMatchObject({
      alloc_space: 48359417,
      inuse_space: 8474620,
      peak_space: 13694511,
    });
    expect(sites).toEqual({ alloc_space: [{ name: 'json_decode', value: 7029796 }] });
  });

  test('of a dump without samples says so, and succeeds', () => {
    const { status, stdout, stderr } = run([dumpPath('luajit/cpu-empty')]);
    expect([status, stdout, stderr]).toEqual([
      0,
      expect.stringMatching(/0 samples/),
      expect.stringMatching(/has no samples/),
    ]);
  });
});

describe('leaks', () => {
  test('names the leak first', () => {
    expect(output(['leaks', MEMORY])).toMatch(/1 suspect\s+1\. \[trace\] shop\/cache\.lua:6/);
    const { conclusive, sites } = json('leaks', MEMORY);
    expect([conclusive, sites[0]]).toEqual([
      true,
      {
        name: '[trace] shop/cache.lua:6',
        bytes: expect.any(Number),
        blocks: expect.any(Number),
        trend: 'growing',
      },
    ]);
    expect(sum(foldedValues(output(['folded', MEMORY, '--metric', 'survived_space'])))).toBe(
      sum(sites.map(({ bytes }) => bytes)),
    );
  });

  test('says how to record a better dump', () => {
    const short = dumpPath('tarantool/mem-shop');
    expect(json('leaks', short)).toEqual({ conclusive: false, sites: [], suspects: [] });
    expect(output(['leaks', short])).toMatch(/collectgarbage\(\) twice/);
  });
});

describe('folded', () => {
  test.each([
    ['alloc_space', 8751958],
    ['alloc_objects', 31483],
    ['inuse_space', 592382],
    ['peak_space', 4977313],
  ])('adds up to %s', (metric, total) => {
    expect(
      sum(foldedValues(output(['folded', dumpPath('luajit/mem-leak'), '--metric', metric]))),
    ).toBe(total);
  });

  test('reads standard input', () => {
    const expected = output(['folded', CPU]);
    expect(sum(foldedValues(expected))).toBe(2479);
    expect(output(['folded', '-'], { input: dumpBytes('tarantool/cpu-shop') })).toBe(expected);
  });
});

describe('events', () => {
  test('prints a JSON line for each event', () => {
    const events = output(['events', dumpPath('luajit/cpu-jit')])
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(events).toHaveLength(313);
    expect(events.find(({ trace }) => trace?.number === 1)).toEqual({
      type: 'sample',
      offset: expect.any(Number),
      vmstate: 'TRACE',
      lua: [
        {
          kind: 'lua',
          address: expect.stringMatching(/^0x7f[0-9a-f]{10}$/),
          line: 6,
          name: 'mixed.lua:6',
        },
      ],
      host: [],
      trace: { kind: 'trace', number: 1, name: 'mixed.lua:8' },
    });
  });

  test.each(['luajit/mem-names', 'luajit/cpu-nojit'])(
    "has every field of the library's events, for %s",
    (name) => {
      const lines = output(['events', dumpPath(name), '--symbols', '--full-source'])
        .trimEnd()
        .split('\n');
      expect(lines.map((line) => JSON.parse(line))).toEqual(
        new Decoder({ symbols: true }).push(dumpBytes(name)),
      );
    },
  );
});

test.each(['cpu-names', 'mem-names'])('the ten names of %s stay ten, and stay text', (name) => {
  const path = dumpPath(`luajit/${name}`);
  const lines = output(['folded', path]).trimEnd().split('\n');
  const leaves = new Set(lines.map((line) => line.replace(/ \d+$/, '').split(';').at(-1)));
  leaves.delete('[internal]');
  expect(leaves.size).toBe(10);
  const line = name === 'cpu-names' ? 0 : 1;
  for (const leaf of [
    'semi\\x3Bcolon.lua',
    'ansi\\x1B[31m.lua',
    'cp1251-\\xE7\\xE0\\xEA\\xE0\\xE7.lua',
    'заказы/счёт.lua',
    '__proto__',
  ]) {
    expect(leaves).toContain(`${leaf}:${line}`);
  }
  for (const command of ['report', 'events'])
    expect(output([command, path])).not.toMatch(/[^\n\P{Cc}]|\ufffd/u);
});
