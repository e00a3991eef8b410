import { textProfile } from '../../../../../test/support/text-profile';
import { changesAbove, diffProfiles } from './diff';

/** Sites as `name: [bytes, blocks]`. */
function memoryProfile(sites) {
  const { rows, ...rest } = textProfile(...Object.keys(sites).map((name) => `${name} 1`));
  const column = (at) => Float64Array.from(Object.values(sites), (site) => site[at]);
  const values = { alloc_space: column(0), alloc_objects: column(1) };
  return { ...rest, kind: 'memory', rows: { stack: rows.stack }, values };
}

const realNames = (diff) => diff.changes.filter(({ noise }) => !noise).map(({ name }) => name);

test('compares shares, greatest growth first, with totals', () => {
  const before = textProfile('main;a 100', 'main;gone 300');
  const after = textProfile('main;a 200', 'main;new 600');
  const change = (name, ...[self, total = self, noise]) => ({
    name,
    kind: 'native',
    before: self[0],
    after: self[1],
    totalBefore: total[0],
    totalAfter: total[1],
    noise: noise ?? false,
  });
  expect(diffProfiles(before, after)).toEqual({
    metric: 'samples',
    absolute: false,
    sumBefore: 400,
    sumAfter: 800,
    changes: [
      change('new', [0, 0.75]),
      change('a', [0.25, 0.25], undefined, true),
      change('main', [0, 0], [1, 1], true),
      change('gone', [0.75, 0]),
    ],
  });
});

test('a run of twice the length differs in amounts alone', () => {
  const [before, after] = [textProfile('a 500', 'b 2'), textProfile('a 1000', 'b 4')];
  expect(realNames(diffProfiles(before, after))).toEqual([]);
  expect(diffProfiles(before, after, { absolute: true }).changes).toMatchObject([
    { name: 'a', before: 500, after: 1000, noise: false },
    { name: 'b', before: 2, after: 4, noise: true },
  ]);
});

test('the same change in shares is noise in few samples, and real in many', () => {
  const diff = (scale) =>
    diffProfiles(
      textProfile(`a ${2 * scale}`, `b ${8 * scale}`),
      textProfile(`a ${4 * scale}`, `b ${6 * scale}`),
    );
  expect(realNames(diff(3))).toEqual([]);
  expect(realNames(diff(100))).toEqual(['a', 'b']);
});

test('the more functions there are, the more one must stand out', () => {
  const diff = (others) => {
    const rest = Array.from({ length: others }, (_, index) => `f${index} ${1000 / others}`);
    return diffProfiles(textProfile(...rest), textProfile('a 13', ...rest));
  };
  expect(realNames(diff(1))).toContain('a');
  expect(realNames(diff(1000))).toEqual([]);
});

test.each([false, true])('an empty side gives numbers (absolute: %s)', (absolute) => {
  const [none, some] = [textProfile(), textProfile('a 50')];
  const value = absolute ? 50 : 1;
  expect(diffProfiles(none, some, { absolute }).changes).toMatchObject([
    { before: 0, after: value, noise: !absolute },
  ]);
  expect(diffProfiles(some, none, { absolute }).changes).toMatchObject([
    { before: value, after: 0, noise: !absolute },
  ]);
  expect(diffProfiles(none, none, { absolute }).changes).toEqual([]);
});

describe('bytes', () => {
  const steady = { a: [4e6, 4e4], b: [4e6, 4e4] };

  test('weigh as many blocks as they fill', () => {
    const diff = (blocks) =>
      diffProfiles(memoryProfile(steady), memoryProfile({ ...steady, c: [2e6, blocks] }));
    expect(realNames(diff(2e4))).toEqual(['c', 'a', 'b']);
    // One table that happened to grow while recording takes share from every other site.
    expect(realNames(diff(1))).toEqual([]);
  });

  test('show a site whose blocks grew, whatever one large table elsewhere does', () => {
    const before = memoryProfile({ ...steady, table: [4e7, 1] });
    const diff = diffProfiles(before, memoryProfile({ ...steady, a: [12e6, 4e4] }));
    expect(realNames(diff)).toEqual(['a']);
  });

  test('are exact as amounts', () => {
    const after = memoryProfile({ ...steady, c: [2e6, 1] });
    expect(realNames(diffProfiles(memoryProfile(steady), after, { absolute: true }))).toEqual([
      'c',
    ]);
  });

  test('of folded text take their block sizes from the other side', () => {
    const folded = memoryProfile({ ...steady, c: [1e6, 0] });
    delete folded.values.alloc_objects;
    expect(realNames(diffProfiles(folded, memoryProfile({ ...steady, c: [2e6, 2] })))).toEqual([]);
  });

  test('by the petabyte do not differ from themselves', () => {
    const huge = memoryProfile({ a: [3e15 + 1, 3e15], b: [1e15 + 7, 1e15], c: [1, 1] });
    expect(realNames(diffProfiles(huge, huge))).toEqual([]);
  });
});

test('a threshold is in points, or in percent of the earlier whole, and must be exceeded', () => {
  const [before, after] = [textProfile('a 100', 'b 900'), textProfile('a 800', 'b 1200')];
  const above = (points, absolute) =>
    changesAbove(diffProfiles(before, after, { absolute }), points).map(({ name }) => name);
  expect([above(29.9, false), above(30, false)]).toEqual([['a'], []]);
  expect([above(29.9, true), above(30, true), above(70, true)]).toEqual([['a', 'b'], ['a'], []]);
});
