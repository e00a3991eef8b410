// Totals against those of a build that logged every sample's Lua stack.
import { readFileSync } from 'node:fs';
import { totalOf } from '@ljprof/profile';
import { filterProfile, readProfile, topFunctions } from '../packages/node/src/library';
import { output } from './support/command';
import { dumpPath, testData } from './support/files';

const truthOf = (name) =>
  JSON.parse(readFileSync(testData(`${name}.callers.json`), 'utf8')).trueTotal;
const columnOf = (profile, field) =>
  new Map(topFunctions(profile).map((row) => [row.frame.name, row[field]]));
const withValue = (column) => new Map([...column].filter(([, value]) => value > 0));

function errorOf(profile, truth) {
  const totals = columnOf(profile, 'total');
  const top = Object.entries(truth)
    .sort(([, a], [, b]) => b - a)
    .slice(0, 20);
  const sum = (valueOf) => top.reduce((all, entry) => all + valueOf(entry), 0);
  return (
    sum(([name, total]) => Math.abs((totals.get(name) ?? 0) - total)) / sum(([, total]) => total)
  );
}

test.each([
  ['tarantool/cpu-callers-shop', 0.15, 1],
  ['tarantool/cpu-callers-market', 0.5, 0.02],
])(
  'estimates on %s come near the truth, and change no self value',
  async (name, mostError, mostExcess) => {
    const recorded = await readProfile(dumpPath(name));
    const estimated = filterProfile(recorded, { callers: 'estimated' });
    const truth = truthOf(name);
    const totals = columnOf(estimated, 'total');
    expect(errorOf(estimated, truth)).toBeLessThan(mostError);
    const excess = Object.entries(truth).map(([name, total]) => (totals.get(name) ?? 0) - total);
    expect(Math.max(...excess) / totalOf(recorded)).toBeLessThan(mostExcess);
    expect(withValue(columnOf(estimated, 'self'))).toEqual(withValue(columnOf(recorded, 'self')));
    expect(estimated.values.samples.every(Number.isInteger)).toBe(true);
  },
);

test('samples in traces stand under one root, and are counted', () => {
  const dump = dumpPath('tarantool/cpu-callers-market');
  const lines = output(['folded', dump]).trimEnd().split('\n');
  const { samplesWithoutCallers, vmstate } = JSON.parse(output(['report', dump, '--json']));
  const inTraces = lines.filter((line) => line.includes('[trace]'));
  expect(inTraces.filter((line) => !line.startsWith('[callers unknown];'))).toEqual([]);
  expect(samplesWithoutCallers).toBeGreaterThanOrEqual(vmstate.TRACE + vmstate.GC);
  expect(lines.filter((line) => line.startsWith('_fini'))).toEqual([]);
  expect(lines.some((line) => line.startsWith('[jit code]'))).toBe(true);
});

test('a finalizer stands under the collector', () => {
  const lines = output(['folded', dumpPath('tarantool/cpu-shop')]).split('\n');
  const finalizing = lines.filter(
    (line) => /gc_(call_)?finalize/.test(line) && line.includes('builtin/box/tuple.lua:132'),
  );
  expect(finalizing).not.toEqual([]);
  for (const line of finalizing)
    expect(line).toMatch(/gc_(call_)?finalize.*builtin\/box\/tuple\.lua:132/);
});
