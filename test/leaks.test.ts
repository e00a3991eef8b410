// On real recordings, every planted leak is a suspect and nothing else is.
import { filterProfile, findLeaks, readProfile } from '../packages/node/src/library';
import { output, run } from './support/command';
import { dumpPath } from './support/files';

const pathOf = (name) => dumpPath(`tarantool/mem-${name}`);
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
  expect(new Set(suspects.map(lineOf))).toEqual(
    new Set(lines.map((line) => `desk/faults.lua:${line}`)),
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
  ['shop', ['0'], 0],
  ['shop', ['0', '--strict'], 1],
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
