import { stackLines, textProfile } from '../../../../test/support/text-profile';
import { filterProfile } from './filter/filter';

describe('collapseRecursion', () => {
  const collapsed = (lines, options = {}) =>
    stackLines(filterProfile(textProfile(...lines), { collapseRecursion: true, ...options }));

  test('folds direct recursion, and no other', () => {
    expect(collapsed(['m;f;f;f;g 1', 'm;f;g 2', 'f;g;f 4'])).toEqual(['f;g;f 4', 'm;f;g 3']);
  });

  test('folds what a hidden frame kept apart', () => {
    expect(collapsed(['f;pcall;f 1'], { hide: 'pcall' })).toEqual(['f 1']);
  });
});

describe('by', () => {
  const plain = textProfile('main;a.lua:1 1', 'main;b.lua:1 2', 'poll 4');
  const profile = { ...plain, rows: { ...plain.rows, fiber: ['http', 'queue', ''] } };
  const lines = (options) => stackLines(filterProfile(profile, { by: 'fiber', ...options }));

  test('roots each stack at its label', () => {
    expect(lines({})).toEqual(['[no fiber];poll 4', 'http;main;a.lua:1 1', 'queue;main;b.lua:1 2']);
  });

  test('lets a pattern choose a root', () => {
    expect(lines({ focus: '^queue$' })).toEqual(['queue;main;b.lua:1 2']);
  });

  test('keeps the root of a sample that loses its frames', () => {
    expect(lines({ frames: 'lua' })[0]).toBe('[no fiber];[no Lua frames] 4');
  });

  test('says where a missing label comes from', () => {
    expect(() => lines({ by: 'instance' })).toThrow(/cannot group by instance.*ljprof record/);
  });
});

test('a profile lists what was done to it, as the command spells it', () => {
  const once = filterProfile(textProfile('a/b 1 GC'), { focus: /A\/b/i, states: ['GC'] });
  expect(filterProfile(once, { frames: 'all', collapseRecursion: true }).filters).toEqual([
    { option: 'focus', value: '(?i)A/b' },
    { option: 'state', value: 'gc' },
    { option: 'collapse-recursion', value: '' },
  ]);
});
