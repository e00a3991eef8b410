import fc from 'fast-check';
import { describeChunk } from '@ljprof/dump';
import { split, streamOf } from '../../../../test/support/arbitrary-dumps';
import { stackLines } from '../../../../test/support/text-profile';
import { MAX_LINE_LENGTH } from './lines';
import { readFolded } from './read-folded';
import { FoldedReader, MAX_DEPTH } from './reader';
import { firstLines, looksLikeFolded } from './syntax';

/** Reuses one buffer for every chunk, as a file's reader does. */
function read(text, options = {}, chunkSize = 1 << 20) {
  const bytes = Buffer.from(text);
  const reader = new FoldedReader('old.txt', options);
  const chunk = Buffer.alloc(chunkSize);
  for (let at = 0; at < bytes.length; at += chunkSize) {
    reader.push(chunk.subarray(0, bytes.copy(chunk, 0, at)));
    chunk.fill(0);
  }
  return reader.end();
}

const kinds = (profile) => profile.frames.map(({ kind, name }) => `${kind} ${name}`);
const codes = (profile) => profile.warnings.map(({ code }) => code);

describe('spellings', () => {
  const plain = 'main;дом.lua:3 12\nmain;operator new 5\n';
  const utf16 = Buffer.from(`\ufeff${plain.replaceAll('\n', '\r\n')}`, 'utf16le');
  test.each([
    ['LF', plain],
    ['CRLF', plain.replaceAll('\n', '\r\n')],
    ['CR', plain.replaceAll('\n', '\r')],
    ['no last line end', plain.trimEnd()],
    ['byte order marks, joined by cat', plain.replaceAll('main', '\ufeffmain')],
    ['UTF-16LE', utf16],
    ['UTF-16BE', Buffer.from(utf16).swap16()],
    ['blank lines and a comment', `\n# build 42\n \t\n${plain.replaceAll('\n', '\n\n')}`],
    ['stray spaces', '  main;дом.lua:3 \t 12 \nmain;operator new 5\t\n'],
    ['a repeated stack', 'main;дом.lua:3 2\nmain;operator new 5\nmain;дом.lua:3 1e1\n'],
  ])('%s', async (_, text) => {
    for (const chunkSize of [1, 2, 3, 1000]) {
      const chunks = streamOf(split(Buffer.from(text), [chunkSize]));
      const profile = await readFolded(chunks, 'old.txt', { nameFrames: async (same) => same });
      expect(stackLines(profile)).toEqual(['main;operator new 5', 'main;дом.lua:3 12']);
      expect(profile.warnings).toEqual([]);
    }
  });
});

test('our names give back their kinds and places', () => {
  const profile = read(
    'main;select;M.f (a\\x3Bb.lua:7);select;[trace] c.lua:9;[trace] #12;[unknown];[gc] 1\n[unknown] 2',
  );
  expect(profile.frames).toEqual([
    { kind: 'native', name: 'main' },
    { kind: 'native', name: 'select' },
    { kind: 'lua', name: 'M.f (a;b.lua:7)', functionName: 'M.f', file: 'a;b.lua', line: 7 },
    { kind: 'builtin', name: 'select' },
    { kind: 'trace', name: '[trace] c.lua:9', file: 'c.lua', line: 9 },
    { kind: 'trace', name: '[trace] #12' },
    { kind: 'native', name: '[unknown]' },
    { kind: 'vm', name: '[gc]' },
    { kind: 'vm', name: '[unknown]' },
  ]);
});

test("the stock parser's names become ours", () => {
  const profile = read(
    [
      'main:0x10;lj_BC_FUNCC:0x20;@a.lua:1;=stdin:2;TRACE [7] started at @a.lua:3;\t5',
      'main:0x99;@a.lua:1;=stdin:2;TRACE [8] started at @a.lua:3; 1',
      'CFUNC 0x30;TRACE [9];function_alias_1:4;return f(x):0;\t2',
      'string.gsub;lj_BC_FUNCC:0x20;lj_cf_string_gsub:0x40;_Z1fv:0x50;\t3',
      ';\t9',
      ' 1',
    ].join('\n'),
  );
  expect(stackLines(profile)).toEqual([
    '[unknown] 10',
    `[unknown];[trace] #9;function_alias_1:4;${describeChunk(Buffer.from('return f(x)')).file}:0 2`,
    'main;a.lua:1;stdin:2;[trace] a.lua:3 6',
    'string.gsub;_Z1fv 3',
  ]);
  expect(profile.frames).toContainEqual({ kind: 'native', name: '_Z1fv', symbol: '_Z1fv' });
  expect(profile.warnings).toMatchObject([
    { code: 'no-stack', message: expect.stringContaining('(10)') },
  ]);
});

test('an @ in one of our names stays', () => {
  expect(stackLines(read('main;@scope/a.lua:1 2'))).toEqual(['main;@scope/a.lua:1 2']);
});

test('names are printable, whatever their bytes', () => {
  const text = Buffer.from('@caf\xe9\x1b[2J.lua:1;\t2\nbell\x07;b 3\n', 'latin1');
  expect(stackLines(read(text))).toEqual(['bell\\x07;b 3', 'caf\\xE9\\x1B[2J.lua:1 2']);
});

describe('what the numbers count', () => {
  const sites = 'shop;shop/a.lua;shop/a.lua:6 4096\n';

  test('samples, unless the stacks are laid out as sites', () => {
    expect(read('main;shop/a.lua:1;shop/a.lua:6 3\n')).toMatchObject({ kind: 'cpu', warnings: [] });
    for (const text of [sites, '[lua];a.lua;a.lua:1 8', '[native];f 8', '[internal] 8']) {
      expect(Object.keys(read(text).values)).toEqual(['alloc_space']);
      expect(codes(read(text))).toEqual(['assumed-metric']);
    }
    expect(kinds(read(sites))).toEqual(['group shop', 'group shop/a.lua', 'lua shop/a.lua:6']);
  });

  test('the metric, where one is given', () => {
    const profile = read(sites, { metric: 'inuse_objects' });
    expect(profile).toMatchObject({ kind: 'memory', warnings: [] });
    expect(profile.values).toEqual({ inuse_objects: Float64Array.of(4096) });
    expect(kinds(read('a;b 1', { metric: 'peak_space' }))).toEqual(['native a', 'native b']);
  });
});

describe('bad lines', () => {
  test.each(['a;b', 'a;b -3', 'a;b 1,234', 'a;b NaN', '12'])(
    '"%s" is skipped and named',
    (line) => {
      const profile = read(`a 1\r\n${line}\r\nc 2\r\n`);
      expect(stackLines(profile)).toEqual(['a 1', 'c 2']);
      expect(profile.warnings).toMatchObject([{ code: 'damaged', source: 'old.txt' }]);
      expect(profile.warnings[0].message).toMatch(/^line 2 is not a stack and a count/);
    },
  );

  test('an unfinished last line is a cut', () => {
    expect(codes(read('a;b 1\na;c'))).toEqual(['cut']);
  });

  test('a count past 2^53 is skipped for its own reason', () => {
    const profile = read('a 1\na;b 1e99\nc 2\n');
    expect(stackLines(profile)).toEqual(['a 1', 'c 2']);
    expect(profile.warnings[0].message).toContain('past 2^53');
  });

  test('fractions keep their proportions, with a warning', () => {
    const profile = read('a 0.25\nb 0.4\nc 0.3\nd 6.\n');
    expect(stackLines(profile)).toEqual(['a 25', 'b 40', 'c 30', 'd 600']);
    expect(codes(profile)).toEqual(['scaled']);
  });

  test.each([
    ['longer than 16 MiB', () => `${'x'.repeat(MAX_LINE_LENGTH)} 1`],
    [`more than ${MAX_DEPTH} frames`, () => `${'f;'.repeat(MAX_DEPTH)}f 1`],
  ])('a line with %s costs only itself', (fault, line) => {
    const profile = read(`a 1\n${line()}\nc 2\n`);
    expect(stackLines(profile)).toEqual(['a 1', 'c 2']);
    expect(profile.warnings[0].message).toContain(fault);
    expect(() => read(line())).toThrow(expect.objectContaining({ code: 'over-limit' }));
  });

  test('the deepest stack is read', () => {
    expect(read(`${'f;'.repeat(MAX_DEPTH - 1)}f 1`).stacks.parent).toHaveLength(MAX_DEPTH);
  });
});

describe('looksLikeFolded', () => {
  test.each([
    'main 12',
    'a;b 1',
    '[gc] 3\n',
    'shop/a.lua:6 3\n',
    ';\t922\n',
    'a;b 1\nnoise\na;c 2\n',
    'f;'.repeat(32 * 1024),
  ])('accepts text %#', (text) => {
    expect(looksLikeFolded(firstLines(Buffer.from(text)))).toBe(true);
  });

  test.each([
    '',
    '\n\n',
    'hello world\n',
    'Recorded in December 2025\n',
    'local a = 1\nlocal b = 2; return a + 2\n',
    'id;name\n1;Ann\n2;Bo\n',
    '1 2\n3 4\n',
    '{"a": 1}\n',
    'ALLOCATIONS\n@a.lua:1: 3 events\t+80 bytes\t-0 bytes\n',
    '\x7fELF\x02\x01\0\0;a 1\n',
    'x'.repeat(64 * 1024),
  ])('refuses text %#', (text) => {
    expect(looksLikeFolded(firstLines(Buffer.from(text)))).toBe(false);
  });
});

test('any text gives the same result however it is cut into chunks', () => {
  const piece = fc.constantFrom('a', 'é', ';', ' ', '\t', '1', '\r', '\n', ':0x1', '@', '\ufeff');
  const text = fc.array(piece, { maxLength: 60 }).map((pieces) => `a 1\n${pieces.join('')}`);
  const property = fc.property(text, fc.integer({ min: 1, max: 7 }), (input, size) => {
    expect(read(input, {}, size)).toEqual(read(input, {}, 1000));
  });
  fc.assert(property, { seed: 3 });
});

describe('text that other tools write', () => {
  test('a frame may end in a number', () => {
    const lines = ['thread 1234 5', 'worker 1 234'];
    expect(stackLines(read(lines.join('\n')))).toEqual(lines);
  });

  test('two numbers that may be one count in groups of digits get a warning', () => {
    expect(read('a;c 5\na;b 1 234\n').warnings).toMatchObject([
      { code: 'two-numbers', message: expect.stringMatching(/^line 2 /) },
    ]);
    expect(read('a;thread 1234 567\na;worker 1 23\n').warnings).toEqual([]);
  });

  test.each([
    ['stackcollapse-perf.pl', 'tarantool;[unknown];main;do_syscall_64_[k] 12'],
    ['stackcollapse.pl, of DTrace', 'libc.so.1`_start;a.out`main;unix`sys_call 12'],
    ['py-spy', 'process 71:"python app.py";thread (0x7F2B);<module> (app.py:9);f (app.py:2) 12'],
    ['async-profiler', '[main tid=71];java/lang/Thread.run_[j];App$$Lambda$1.run_[i] 12'],
  ])('the stacks of %s keep their names', async (_, line) => {
    const chunks = streamOf([Buffer.from(`${line}\n`)]);
    const profile = await readFolded(chunks, 'old.txt', { nameFrames: async (same) => same });
    expect([stackLines(profile), profile.warnings]).toEqual([[line], []]);
  });

  test('a closing Total row is no stack, unless it is not the sum', () => {
    expect(stackLines(read('a;b 3\na;c 4\nTotal 7\n'))).toEqual(['a;b 3', 'a;c 4']);
    expect(stackLines(read('a;b 3\na;c 4\nTotal 8\n'))).toContain('Total 8');
  });

  test("jit.p's line for a state is a subtotal, and its frames are Lua", () => {
    const profile = read('Compiled 98\napp.lua:0;place;hash 98\n');
    expect(profile.values.samples.reduce((a, b) => a + b)).toBe(98);
    expect(kinds(profile)).toEqual(expect.arrayContaining(['lua place', 'lua hash']));
  });

  test.each([
    [
      'states after their stack',
      'app.lua:0;f 5\nCompiled 3\nC code 2\napp.lua:0;g 1\nCompiled 1\n',
    ],
    [
      'zones before their stacks',
      'my zone 5\n@0x55c8;app.lua:0;f 5\n(none) 1\n@0x55c8;app.lua:0;g 1\n',
    ],
  ])("jit.p's %s are not counted", (_, text) => {
    expect(stackLines(read(text)).map((line) => line.split(';').at(-1))).toEqual(['f 5', 'g 1']);
  });

  test.each([
    'init.lua:0;main;work 27',
    '@0x557d7acba2c0;app/init.lua:0;main;work 27',
    'init.lua:0;main;__index;_helper;work 27',
    '(command line):0;main;work 27',
    'builtin/box/console.lua:12;main;work 27',
  ])("jit.p's bare names are Lua functions: %s", (text) => {
    const bare = read(text).frames.filter(({ name }) => /^\w+$/.test(name));
    expect(bare.map(({ kind }) => kind)).toEqual(bare.map(() => 'lua'));
    expect(bare.at(-1).name).toBe('work');
  });

  test.each([
    'main;init.lua:0;work 27',
    'init.lua:0;work 27\n[gc] 1',
    'init.lua:0;lbox_insert;work 27',
  ])('bare names are native in other text: %s', (text) =>
    expect(kinds(read(text))).toContain('native work'),
  );

  test("the frames of OpenResty's stapxx get their kinds and files", () => {
    const { frames } = read(
      '@/srv/app.lua:3;builtin#21;C:ngx_http_lua_var_get;T:@/srv/app.lua:7 2\n',
    );
    expect(frames).toMatchObject([
      { kind: 'lua', file: '/srv/app.lua', line: 3 },
      { kind: 'builtin' },
      { kind: 'native', name: 'ngx_http_lua_var_get' },
      { kind: 'trace', file: '/srv/app.lua', line: 7 },
    ]);
  });
});
