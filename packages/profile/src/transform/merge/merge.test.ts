import fc from 'fast-check';
import { stackLines, textProfile } from '../../../../../test/support/text-profile';
import { ProfileMerger } from './merge';

function mergerOf(first, ...others) {
  const merger = new ProfileMerger(first);
  for (const profile of others) merger.add(profile);
  return merger;
}

const merge = (...profiles) => mergerOf(...profiles).finish();

const withoutStates = (profile) => ({ ...profile, rows: { stack: profile.rows.stack } });

test('sums the stacks, and keeps states apart', () => {
  const merged = merge(textProfile('a;b 1', 'a;b 2 GC'), textProfile('c 8', 'a;b 4'));
  expect(stackLines(merged)).toEqual(['a;b 7', 'c 8']);
  expect(merged.rows.state).toEqual(['LFUNC', 'LFUNC', 'GC']);
  expect([...merged.values.samples]).toEqual([8, 5, 2]);
});

test('the result depends on neither order nor grouping', () => {
  const stack = fc.array(fc.constantFrom('a', 'b', 'x.lua:1', 'x.lua:2'), {
    minLength: 1,
    maxLength: 4,
  });
  const line = fc
    .tuple(stack, fc.nat(9), fc.constantFrom('GC', 'LFUNC'))
    .map(([names, count, state]) => `${names.join(';')} ${count} ${state}`);
  const word = fc.constantFrom('p', 'q', 'r');
  const profile = fc.tuple(fc.array(line), word, word, fc.nat(5)).map(([lines, a, b, dice]) => ({
    ...(dice === 0 ? withoutStates(textProfile(...lines)) : textProfile(...lines)),
    dumps: [{ name: a, bytes: dice }],
    warnings: [{ code: 'cut', message: b, source: a }],
    sources: new Map([['x.lua', `${a}\n${b}`.replace('r', '')]]),
  }));
  const text = (merged) => JSON.stringify({ ...merged, sources: [...(merged.sources ?? [])] });
  const property = fc.property(profile, profile, profile, (a, b, c) => {
    const expected = text(merge(a, b, c));
    expect(text(merge(c, b, a))).toBe(expected);
    expect(text(merge(b, mergerOf(c, a).partialSum()))).toBe(expected);
  });
  fc.assert(property, { seed: 2 });
});

test('what belongs to one process is dropped', () => {
  const run = (number) => ({
    ...textProfile('f;t 1'),
    frames: [
      { kind: 'native', name: 'f', symbol: '_Z1fv', address: BigInt(number) },
      { kind: 'trace', name: 't', traceNumbers: [number] },
    ],
    heap: {},
  });
  const merged = merge(run(1), run(2));
  expect(merged.frames).toEqual([
    { kind: 'native', name: 'f', symbol: '_Z1fv' },
    { kind: 'trace', name: 't' },
  ]);
  expect(merged).not.toHaveProperty('heap');
});

test('only the metrics that all have are kept', () => {
  const memory = (...metrics) => ({
    ...withoutStates(textProfile('a 1')),
    kind: 'memory',
    values: Object.fromEntries(metrics.map((metric) => [metric, Float64Array.of(3)])),
  });
  const merged = merge(memory('alloc_space', 'peak_space'), memory('peak_space'));
  expect(merged.values).toEqual({ peak_space: Float64Array.of(6) });
  expect(() => merge(memory('alloc_space'), textProfile('a 1'))).toThrow('no metric in common');
});
