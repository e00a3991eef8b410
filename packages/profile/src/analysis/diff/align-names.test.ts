import { stackLines } from '../../../../../test/support/text-profile';
import { FoldedReader } from '../../../../read/src/folded/reader';
import { alignNames } from './align-names';
import { diffProfiles } from './diff';

function read(lines, metric?) {
  const reader = new FoldedReader('text', { metric });
  reader.push(Buffer.from(lines.join('\n')));
  return reader.end();
}

const aligned = (before, after, metric?) =>
  stackLines(alignNames(read(before, metric), read(after, metric)));

test('a function that moved is no change, even to where another was, and its traces follow', () => {
  const before = ['f (a.lua:1);[trace] a.lua:3 700', 'f (a.lua:1);g (a.lua:6) 300'];
  const after = ['f (a.lua:6);[trace] a.lua:8 700', 'f (a.lua:6);g (a.lua:11) 300'];
  expect(aligned(before, after)).toEqual(after);
  const { changes } = diffProfiles(read(before), read(after));
  expect(changes.map((change) => change.after - change.before)).toEqual([0, 0, 0]);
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
