import fc from 'fast-check';
import { stackLines, textProfile } from '../../../../test/support/text-profile';
import { writeFolded } from './folded';

const fold = (profile) => [...writeFolded(profile, {})].join('');

test('lines are sorted as text, and each stack has one', () => {
  const name = fc.constantFrom('a', 'a b', 'a.b', 'a:1', 'a_b', 'a 5', 'b');
  const line = fc.tuple(
    fc.array(name, { minLength: 1, maxLength: 4 }),
    fc.integer({ min: 1, max: 20 }),
    fc.constantFrom('GC', 'LFUNC'),
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 12 }), (lines) => {
      const profile = textProfile(
        ...lines.map(([names, count, state]) => `${names.join(';')} ${count} ${state}`),
      );
      expect(fold(profile)).toBe(
        stackLines(profile)
          .map((each) => `${each}\n`)
          .join(''),
      );
    }),
    { seed: 12, numRuns: 300 },
  );
});

test('a builtin and a C function of one name share a line, and a ; splits no frame', () => {
  const profile = textProfile('x;leaf 1', 'y;leaf 2');
  const frames = profile.frames.map((frame) =>
    frame.name === 'leaf'
      ? { kind: 'lua', name: 'a;b' }
      : { kind: frame.name === 'x' ? 'builtin' : 'native', name: 'select' },
  );
  expect(fold({ ...profile, frames })).toBe('select;a\\x3Bb 3\n');
});
