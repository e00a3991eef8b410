import fc from 'fast-check';
import { stackLines, textProfile } from '../../../../../test/support/text-profile';
import { totalOf } from '../../model/metrics';
import { filterProfile } from './filter';

const cpu = textProfile(
  'main;app.lua:1;string.rep 8 FFUNC',
  'main;app.lua:1;encode;lib/json.lua:4 4',
  'main;sweep;[gc] 2 GC',
  'app.lua:1;[trace] app.lua:2 1 TRACE',
  'main;poll 16 CFUNC',
);

function memoryProfile() {
  const { frames, stacks, rows, values } = textProfile('shop;shop/a.lua:3 10', 'C;buffer_new 5');
  return {
    ...cpu,
    kind: 'memory',
    frames: frames.map((frame) =>
      ['shop', 'C'].includes(frame.name) ? { kind: 'group', name: frame.name } : frame,
    ),
    stacks,
    rows: { stack: rows.stack },
    values: { alloc_space: values.samples, alloc_objects: Float64Array.of(2, 1) },
    heap: { sites: [] },
  };
}

const lines = (options, profile = cpu) => stackLines(filterProfile(profile, options));
const messages = (options, profile = cpu) =>
  filterProfile(profile, options).warnings.map(({ message }) => message);

test('nothing to filter gives the same profile', () => {
  expect(filterProfile(cpu, {})).toBe(cpu);
  expect(filterProfile(cpu, { focus: '', states: [], frames: 'all' })).toBe(cpu);
});

test('focus keeps whole stacks, and ignore wins over it', () => {
  expect(lines({ focus: 'encode' })).toEqual(['main;app.lua:1;encode;lib/json.lua:4 4']);
  expect(lines({ focus: 'app', ignore: 'json|trace' })).toEqual(['main;app.lua:1;string.rep 8']);
});

test('a pattern matches a file too', () => {
  expect(lines({ focus: 'json\\.lua$' })).toEqual(['main;app.lua:1;encode;lib/json.lua:4 4']);
});

test('a global RegExp keeps no state, and (?i) ignores case', () => {
  expect(lines({ hide: /./g })).toEqual(['[hidden] 31']);
  expect(lines({ focus: '(?i)POLL' })).toEqual(['main;poll 16']);
});

test('focus sees the frames that hide and frames take out', () => {
  expect(lines({ focus: 'encode', hide: 'encode|json' })).toEqual(['main;app.lua:1 4']);
  expect(lines({ focus: 'encode', frames: 'lua' })).toEqual(['app.lua:1;lib/json.lua:4 4']);
});

test('states choose samples, which keep them', () => {
  const filtered = filterProfile(cpu, { states: ['GC', 'TRACE'] });
  expect(stackLines(filtered)).toEqual(['app.lua:1;[trace] app.lua:2 1', 'main;sweep;[gc] 2']);
  expect(filtered.rows.state).toEqual(['GC', 'TRACE']);
  expect(filtered.stacks.parent).toHaveLength(5);
});

test('a sample that loses every frame has a stand-in', () => {
  expect(lines({ frames: 'lua', hide: 'app|string' })).toEqual([
    '[gc] 2',
    '[hidden] 9',
    '[no Lua frames] 16',
    'lib/json.lua:4 4',
  ]);
  expect(lines({ frames: 'native' })).toEqual([
    '[no native frames] 1',
    'main 8',
    'main;encode 4',
    'main;poll 16',
    'main;sweep 2',
  ]);
});

test('a group never takes the value of its site', () => {
  const memory = memoryProfile();
  expect(lines({ frames: 'native' }, memory)).toEqual(['C;buffer_new 5', '[no native frames] 10']);
  expect(lines({ hide: 'a.lua' }, memory)).toEqual(['C;buffer_new 5', '[hidden] 10']);
});

test('every metric, the frames and the heap are kept', () => {
  const memory = memoryProfile();
  const filtered = filterProfile(memory, { focus: '^shop$' });
  expect(stackLines(filtered, 'alloc_objects')).toEqual(['shop;shop/a.lua:3 2']);
  expect(filtered.frames).toEqual(memory.frames);
  expect(filtered.heap).toBe(memory.heap);
});

test.each([
  [{ focus: 'app' }, []],
  [{ focus: 'no/such' }, ['the focus pattern "no/such" matches no frame']],
  [{ hide: '\x1b[2J]' }, ['the hide pattern "\\x1B[2J]" matches no frame']],
  [{ focus: 'poll', ignore: 'main' }, ['the filters leave nothing']],
  [{ states: ['ASM', 'OPT'] }, ['no sample is in the state ASM or OPT']],
  [{ hide: '[gc]' }, [expect.stringContaining("write '\\[gc\\]'")]],
])('warnings for %j', (options, expected) => {
  expect(messages(options)).toEqual(expected);
});

test('a frame that no sample reaches is no match', () => {
  const polling = filterProfile(cpu, { focus: 'poll' });
  expect(messages({ hide: 'json', frames: 'lua' }, polling)).toEqual([
    'the hide pattern "json" matches no frame',
    'this profile has no Lua frames',
  ]);
});

test('an empty profile stays empty, with no complaint', () => {
  expect(messages({ focus: 'x', states: ['GC'] }, textProfile())).toEqual([]);
});

test.each([
  [cpu, { focus: 'f(' }, 'the focus pattern "f(" is not a regular expression: unterminated group'],
  [cpu, { states: ['gc'] }, '"gc" is not a VM state'],
  [cpu, { frames: 'toString' }, 'frames must be all, lua or native'],
  [memoryProfile(), { states: ['GC'] }, 'a memory profile has no states'],
  [{ ...cpu, rows: { stack: cpu.rows.stack } }, { states: ['GC'] }, 'folded text has no states'],
])('a bad option is refused (%#)', (profile, options, message) => {
  expect(() => filterProfile(profile, options)).toThrow(
    expect.objectContaining({ code: 'bad-option', message: expect.stringContaining(message) }),
  );
});

test('a stack 100,000 deep needs no recursion', () => {
  const deep = textProfile(`${Array(50_000).fill('f;g').join(';')} 1`);
  expect(filterProfile(deep, { hide: 'f' }).stacks.parent).toHaveLength(50_000);
});

test('focus and ignore split the total, and hide and frames keep it', () => {
  const name = fc.constantFrom('a', 'b', 'c', 'x.lua:1', 'y.lua:2', '[gc]');
  const line = fc
    .tuple(fc.array(name, { minLength: 1, maxLength: 5 }), fc.nat(9))
    .map(([names, count]) => `${names.join(';')} ${count}`);
  const view = fc.constantFrom('all', 'lua', 'native');
  const property = fc.property(fc.array(line), name, view, (text, pattern, frames) => {
    const profile = textProfile(...text);
    const total = (options) => totalOf(filterProfile(profile, options));
    expect(total({ focus: pattern }) + total({ ignore: pattern })).toBe(totalOf(profile));
    expect(total({ hide: pattern, frames })).toBe(totalOf(profile));
  });
  fc.assert(property, { seed: 1 });
});
