import fc from 'fast-check';
import { orderedProfile, stackLines, textProfile } from '../../../../../test/support/text-profile';
import { totalOf } from '../../model/metrics';
import { filterProfile } from '../filter/filter';
import { ProfileMerger } from '../merge/merge';
import { formatRange } from './range-text';

const LINES = ['a 60', 'b 5', 'a 25', 'c 10'];
const dump = orderedProfile(LINES);
const timed = orderedProfile(LINES, { clock: true });
const linesIn = (profile, range) => stackLines(filterProfile(profile, { range }));

test.each([
  ['60%..65%', dump, ['b 5']],
  [' 90% .. ', dump, ['c 10']],
  ['..62.5%', dump, ['a 60', 'b 3']],
  ['..', dump, ['a 85', 'b 5', 'c 10']],
  ['0.6s..650ms', timed, ['b 5']],
  ['0.9s..1min', timed, ['c 10']],
  ['60%..0.62s', timed, ['b 2']],
  ['240ms..260ms', { ...dump, interval: 4 }, ['b 5']],
])('%s', (range, profile, lines) => expect(linesIn(profile, range)).toEqual(lines));

test.each([
  ['60%', dump, /is not a range/],
  ['60..65', dump, /"60" is not an end/],
  ['..120%', dump, /past 100%/],
  ['65%..60%', dump, /ends before it starts/],
  ['1s..2s', dump, /a dump has no clock/],
  ['5s..', timed, /starts after the end/],
  ['50%..', textProfile('a 1'), /folded text has no time axis/],
])('%s is refused', (range, profile, message) => {
  expect(() => linesIn(profile, range)).toThrow(message);
});

test('a range with nothing in it warns', () => {
  expect(filterProfile(dump, { range: '5%..5%' }).warnings).toMatchObject([{ code: 'no-match' }]);
});

test('adjacent ranges add up to the whole', () => {
  const holds = (cuts) => {
    const ends = ['', ...cuts.sort((a, b) => a - b).map((cut) => `${cut / 100}%`), ''];
    const parts = ends
      .slice(1)
      .map((to, at) => filterProfile(dump, { range: `${ends[at]}..${to}` }));
    expect(parts.reduce((sum, part) => sum + totalOf(part), 0)).toBe(100);
  };
  fc.assert(fc.property(fc.array(fc.nat(10_000)), holds), { seed: 1 });
});

test('a range is of the whole recording, whatever was filtered before', () => {
  expect(linesIn(filterProfile(dump, { ignore: 'a' }), '50%..70%')).toEqual(['b 5']);
});

test('the text of a stretch takes it in', () => {
  expect(formatRange(dump.order, 60, 65)).toBe('60%..65%');
  expect(formatRange(timed.order, 600, 650)).toBe('0.6s..0.65s');
});

describe('a merge', () => {
  const merge = (first, second) => {
    const merger = new ProfileMerger(first);
    merger.add(second);
    return merger.finish();
  };

  test('of recordings has their common clock', () => {
    const later = orderedProfile(['z 100'], { clock: true, startTime: 620 });
    const merged = merge(later, timed);
    expect(merged).toMatchObject({ startTime: 0, duration: 1620, interval: 10 });
    expect(linesIn(merged, '600ms..650ms')).toEqual(['b 5', 'z 3']);
    expect(merged).toEqual(merge(timed, later));
  });

  test('of dumps has no time axis, and says so', () => {
    const named = (name) => ({ ...dump, inputs: [{ name, format: 'dump', complete: true }] });
    expect(() => linesIn(merge(named('x'), named('y')), '..5%')).toThrow(/share no clock/);
  });
});
