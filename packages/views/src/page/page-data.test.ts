import { filterProfile, groupFunctions } from '@ljprof/profile';
import { orderedProfile, stackLines, textProfile } from '../../../../test/support/text-profile';
import { pageDataOf, unpackProfile } from './page-data';
import { writePageData } from './page-html';

const pieces = (profile, options = {}) => [
  ...writePageData(pageDataOf(profile, options), { script: '', style: '' }),
];
const dataOf = (profile, options = {}) =>
  JSON.parse(/id="ljprof-data">([^<]*)<\/script>/.exec(pieces(profile, options).join(''))[1]);

test('a profile comes out of the page as it went in', () => {
  const profile = textProfile('z;a.lua:1 2', 'z;[gc] 3 GC', '__proto__;</script><!-- 4 CFUNC');
  const unpacked = unpackProfile(dataOf(profile).profile);
  expect(stackLines(unpacked)).toEqual(stackLines(profile));
  expect(unpacked.rows.state).toEqual(['LFUNC', 'GC', 'CFUNC']);
});

test('what a filter took out is not in the page', () => {
  const sources = new Map(Object.entries({ 'open.lua': 'return 1', 'secret.lua': 'secret = 1' }));
  const profile = { ...textProfile('open.lua:1 1', 'secret.lua:1 1'), sources };
  const page = pieces(filterProfile(profile, { ignore: 'cret' })).join('');
  expect(page).toContain('return 1');
  expect(page).not.toContain('secret');
});

test('every field and column comes through', () => {
  const lines = Array.from({ length: 20 }, (_, index) => `a;f${index + 10} ${index + 1} GC`);
  const plain = orderedProfile(lines, { clock: true, startTime: 1.7e12 });
  const profile = {
    ...plain,
    frames: plain.frames.map((frame, at) => ({ ...frame, address: 2n ** 63n + BigInt(at) })),
    rows: {
      ...plain.rows,
      fiber: lines.map((_, row) => `fiber ${row % 2}`),
      line: lines.map((_, row) => row),
      squaredSizes: Float64Array.from(lines.keys()),
    },
    inputs: [{ name: 'a.ljprof', format: 'recording', complete: false }],
    filters: [{ option: 'focus', value: 'a' }],
    warnings: [{ code: 'cut', message: 'ends early' }],
  };
  expect(unpackProfile(dataOf(profile).profile)).toEqual(profile);
});

test('a large page spells the names that it can, and groups frames as the library does', () => {
  const plain = textProfile(...Array.from({ length: 10_000 }, (_, index) => `f${index + 10} 1`));
  const frames = plain.frames.map((_, at) => ({
    kind: 'lua',
    name: at < 4 ? 'one name' : `a.lua:${at + 10}`,
    file: 'a.lua',
    line: at < 4 ? 4 - at : at + 10,
  }));
  const profile = { ...plain, frames };
  expect(pieces(profile).join('')).not.toContain('a.lua:15');
  const unpacked = unpackProfile(dataOf(profile).profile);
  expect(stackLines(unpacked)).toEqual(stackLines(profile));
  expect(groupFunctions(unpacked.frames)).toEqual(groupFunctions([...unpacked.frames]));
});

test('a large profile is written in pieces', () => {
  const profile = textProfile(...Array.from({ length: 40_000 }, (_, index) => `f${index} 1`));
  const lengths = pieces(profile).map((piece) => piece.length);
  expect(Math.max(...lengths)).toBeLessThan(lengths.reduce((a, b) => a + b) / 4);
  expect(stackLines(unpackProfile(dataOf(profile).profile))).toEqual(stackLines(profile));
});

test('profiles of two kinds are refused', () => {
  const baseline = { ...textProfile('f 1'), kind: 'memory' };
  expect(() => pieces(textProfile('f 1'), { baseline })).toThrow('cannot compare');
});
