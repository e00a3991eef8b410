// On real recordings, every planted leak is a suspect and nothing else is.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filterProfile, findLeaks, readProfile } from '../packages/node/src/library';
import { output, run } from './support/command';
import { dumpBytes, dumpPath, scratchFolder, testData } from './support/files';
import { tarOf } from './support/tar';

const pathOf = (name) => dumpPath(`tarantool/mem-${name}`);
const scratch = scratchFolder();
const leaksOf = async (name) => findLeaks(await readProfile(pathOf(name)));
const lineOf = ({ name, likelyCaller = name }) => likelyCaller.replace('[trace] ', '');

test.each([
  ['leaks-mixed', [8, 20, 25, 36, 41]],
  ['leak-string', [12]],
  ['leak-late', [48]],
  ['leak-builtin', [30]],
  ['no-leak', []],
])('mem-%s', async (name, lines) => {
  const { conclusive, suspects } = await leaksOf(name);
  expect(conclusive).toBe(true);
  expect(suspects.map(lineOf).sort()).toEqual(
    lines.map((line) => `desk/faults.lua:${line}`).sort(),
  );
});

test('each shape is told as what it is', async () => {
  expect((await leaksOf('leak-string')).suspects).toMatchObject([
    { shape: 'string', young: false },
  ]);
  expect((await leaksOf('leak-late')).suspects).toMatchObject([
    { young: true, evidence: expect.stringMatching(/record about .* longer/) },
  ]);
  const tuples = (await leaksOf('leaks-mixed')).suspects.find((suspect) =>
    lineOf(suspect).endsWith(':25'),
  );
  expect(tuples.note).toMatch(/outside the Lua heap/);
  expect(output(['leaks', pathOf('no-leak')])).toMatch(
    /no leak in the 67%[^]*slowing .*faults\.lua:57[^]*the VM's string buffer/,
  );
  expect(output(['leaks', pathOf('shop')])).toMatch(/1 sweep[^]*about 4 times as long/);
});

test.each([
  ['leaks-mixed', ['100KiB'], 3],
  ['leaks-mixed', ['100MiB'], 0],
  ['no-leak', ['0'], 0],
  ['shop', ['1GiB'], 1],
  ['no-leak', ['1GiB', '--range', '90%..'], 1],
])('mem-%s with --fail-above %s exits with %d', (name, args, status) => {
  expect(run(['leaks', pathOf(name), '--fail-above', ...args]).status).toBe(status);
});

test('adjacent ranges of a memory profile add up to the whole, in every metric', async () => {
  const whole = await readProfile(pathOf('leak'));
  const parts = ['..33.3%', '33.3%..70%', '70%..'].map((range) => filterProfile(whole, { range }));
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  for (const [metric, values] of Object.entries(whole.values))
    expect([metric, sum(parts.map((part) => sum(part.values[metric])))]).toEqual([
      metric,
      sum(values),
    ]);
  expect(sum(parts[0].values.alloc_space) / sum(whole.values.alloc_space)).toBeCloseTo(0.333, 1);
});

test('the suspects of adjacent ranges add up to those of the whole', async () => {
  for (const name of ['leaks-mixed', 'leak-string', 'leak-late']) {
    const whole = await readProfile(pathOf(name));
    const parts = ['..20%', '20%..40%', '40%..85%', '85%..'].flatMap(
      (range) => findLeaks(filterProfile(whole, { range })).suspects,
    );
    for (const suspect of findLeaks(whole).suspects) {
      const own = parts.filter((part) => part.name === suspect.name);
      const sum = (field) => own.reduce((total, part) => total + part[field], 0);
      expect([sum('bytes'), sum('blocks')]).toEqual([suspect.bytes, suspect.blocks]);
    }
  }
});

test.each(['90%..', '5%..5%'])('the range %s has nothing that was judged', (range) => {
  const { stdout } = run(['leaks', pathOf('no-leak'), '--range', range]);
  expect(stdout).toMatch(/: not conclusive[^]*the range holds nothing/);
});

test('a dump that gives compiled code no sites has a suspect all the same', () => {
  expect(output(['leaks', dumpPath('luajit/mem-2.8.4')])).toMatch(
    /1 suspect[^]*1\. leak\.lua:8, through \[internal\][^]*does not record where/,
  );
});

describe('damage', () => {
  function zeroed(name, at) {
    const path = join(scratch, `${name}.bin`);
    writeFileSync(path, Buffer.from(dumpBytes(`tarantool/mem-${name}`)).fill(0, at, at + 4096));
    return path;
  }

  test('that takes a leak does not pass the gate', () => {
    const { status, stdout } = run(['leaks', zeroed('leak-late', 2_697_728), '--fail-above', '1K']);
    expect([status, stdout]).toEqual([1, expect.stringMatching(/: not conclusive/)]);
  });

  test('is named as the cause, and not the length', () => {
    const { stdout } = run([
      'leaks',
      zeroed('shop', dumpBytes('tarantool/mem-shop').length - 50_000),
    ]);
    expect(stdout).toMatch(/is damaged/);
    expect(stdout).not.toMatch(/too short/);
  });
});

test('folded text is refused, with no advice that the command rejects', () => {
  const path = join(scratch, 'memory.folded');
  writeFileSync(path, output(['folded', pathOf('no-leak')]));
  const { status, stderr } = run(['leaks', path]);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^[^\n]*cannot show what leaks[^\n]*\n$/),
  ]);
});

test("a recording's report has nothing of the agent, or of the console that served it", () => {
  const dump = execFileSync(
    'tar',
    ['xOf', testData('recordings', 'v1-memory.ljprof'), 'memprof.bin'],
    { maxBuffer: 2 ** 24 },
  );
  const manifest = {
    format: 'ljprof',
    version: 1,
    engine: 'memprof',
    memory: { start: {}, end: {} },
  };
  const path = join(scratch, 'served.ljprof');
  writeFileSync(path, tarOf({ 'manifest.json': JSON.stringify(manifest), 'memprof.bin': dump }));
  const args = ['report', path, '--top', '1000'];
  expect(output(args)).toContain('json_decode');
  expect(output(args)).not.toMatch(/ljprof\/|console|digest|socket|json_new|\[string/);
});
