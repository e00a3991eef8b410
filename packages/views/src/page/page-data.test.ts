import { writeHtml } from '@ljprof/formats';
import { filterProfile } from '@ljprof/profile';
import { stackLines, textProfile } from '../../../../test/support/text-profile';
import { unpackProfile } from './page-data';

const pieces = (profile, options = {}) => [
  ...writeHtml(profile, options, { script: '', style: '' }),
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
  const page = pieces(filterProfile(profile, { ignore: 'secret' })).join('');
  expect(page).toContain('return 1');
  expect(page).not.toContain('secret');
});

test('traces that start on one line keep all their numbers', () => {
  const profile = textProfile('first 1', 'second 1');
  profile.frames = [[9], [2, 9]].map((traceNumbers) => ({
    kind: 'trace',
    name: 't',
    traceNumbers,
  }));
  expect(unpackProfile(dataOf(profile).profile).frames).toEqual([
    { kind: 'trace', name: 't', traceNumbers: [2, 9] },
  ]);
});

test('a large profile is written in pieces', () => {
  const profile = textProfile(...Array.from({ length: 40_000 }, (_, index) => `f${index} 1`));
  const lengths = pieces(profile).map((piece) => piece.length);
  expect(Math.max(...lengths)).toBeLessThan(lengths.reduce((a, b) => a + b) / 4);
  expect(stackLines(unpackProfile(dataOf(profile).profile))).toEqual(stackLines(profile));
});

test('of many warnings, those of lost input are shown', () => {
  const warnings = ['a', 'b', 'c', 'd'].map((message) => ({ code: 'other', message }));
  warnings.push({ code: 'cut', message: 'ends early', source: 'x.bin' });
  expect(dataOf({ ...textProfile('f 1'), warnings }).notices).toEqual([
    'x.bin: ends early',
    'a',
    'b',
    'and 2 more warnings',
  ]);
});

test('profiles of two kinds are refused', () => {
  const baseline = { ...textProfile('f 1'), kind: 'memory' };
  expect(() => pieces(textProfile('f 1'), { baseline })).toThrow('cannot compare');
});
