import { stackLines } from '../../../../../../test/support/text-profile';
import { FoldedReader } from '../../../../../read/src/folded/reader';
import { alignNames } from './align-names';
import { diffProfiles } from '../diff';

function read(lines, metric?) {
  const reader = new FoldedReader('text', { metric });
  reader.push(Buffer.from(lines.join('\n')));
  return reader.end();
}

const aligned = (before, after, metric?) =>
  stackLines(alignNames(read(before, metric), read(after, metric)).before);

test('a function that moved is no change, even to where another was, and its traces follow', () => {
  const before = ['f (a.lua:1);[trace] a.lua:3 700', 'f (a.lua:1);g (a.lua:6) 300'];
  const after = ['f (a.lua:6);[trace] a.lua:8 700', 'f (a.lua:6);g (a.lua:11) 300'];
  expect(aligned(before, after)).toEqual(after);
  const { changes } = diffProfiles(read(before), read(after));
  expect(changes.map((change) => change.after - change.before)).toEqual([0, 0, 0]);
});

test('a function that another has moved onto is not added to it', () => {
  const before = ['f (a.lua:4) 3', 'closure (a.lua:9) 7'];
  expect(aligned(before, ['f (a.lua:9) 6', 'closure (a.lua:14) 7'])).toEqual([
    'closure (a.lua:14) 7',
    'f (a.lua:9) 3',
  ]);
  expect(aligned(['f (a.lua:4) 3', 'a.lua:9 7'], ['f (a.lua:9) 6'])).toEqual([
    'a.lua:9 7',
    'f (a.lua:9) 3',
  ]);
});

test('namesakes that all moved by as many lines are matched without their text', () => {
  const after = ['closure (a.lua:2) 1', 'closure (a.lua:3) 9'];
  expect(aligned(['closure (a.lua:1) 1', 'closure (a.lua:2) 9'], after)).toEqual(after);
});

test('text with no trace sample does not differ from itself with one', () => {
  const lines = ['main (a.lua:1);[trace] a.lua:2 600', 'g (a.lua:9) 400'];
  const more = [...lines, '[callers unknown];g (a.lua:9);[trace] a.lua:10 1'];
  expect(aligned(lines, more)).toEqual(lines.toSorted());
  expect(diffProfiles(read(lines), read(more)).changes.every(({ noise }) => noise)).toBe(true);
});

test.each([undefined, 'alloc_space'])(
  'a name from source on one side alone is no change (%s)',
  (metric) => {
    expect(aligned(['a.lua:1 5'], ['f (a.lua:1) 1'], metric)).toEqual(['f (a.lua:1) 5']);
    expect(aligned(['f (a.lua:1) 5'], ['a.lua:1 1'], metric)).toEqual(['a.lua:1 5']);
  },
);

test.each([
  ['no names', ['a.lua:1 5'], ['a.lua:2 5']],
  ['another file', ['f (a.lua:1) 5'], ['f (b.lua:1) 5']],
  ['another name', ['f (a.lua:1) 5'], ['g (a.lua:1) 5']],
  ['two of a name before', ['f (a.lua:1) 5', 'f (a.lua:4) 5'], ['f (a.lua:9) 5']],
  ['two of a name after', ['f (a.lua:1) 5'], ['f (a.lua:4) 5', 'f (a.lua:9) 5']],
  ['a nameless closure', ['closure (a.lua:1) 5'], ['closure (a.lua:9) 5']],
  ['a site', ['f (a.lua:1) 5'], ['f (a.lua:2) 5'], 'alloc_space'],
])('nothing is guessed from %s', (_, before, after, metric = undefined) => {
  expect(aligned(before, after, metric)).toEqual(before);
});
