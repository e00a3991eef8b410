// The drop-in commands against what the stock parsers printed.
import { readFileSync } from 'node:fs';
import { output, run } from './support/command';
import { encode, MEMPROF } from './support/encoder';
import { dumpPath, expectedOf, testData } from './support/files';

const memprof = (name, ...flags) =>
  output([...flags, dumpPath(name)], { command: 'luajit-parse-memprof', encoding: 'latin1' });
const sysprof = (name) =>
  output([dumpPath(name)], { command: 'luajit-parse-sysprof' })
    .trimEnd()
    .split('\n');
const stock = (file) => readFileSync(testData('luajit', file), 'latin1');

/** The stock order of ties is arbitrary, so neighbours that differ only in name are sorted. */
function withTiesSorted(text) {
  const countOf = (line) => /: (\d+ events)| (holds [^:]+)/.exec(line)?.slice(1).join('');
  const groups = [];
  // An entry is a line, with its overrides if it has any.
  for (const entry of text.match(/.*\n(\tOverrides:\n(\t.*\n)+\n)?/g)) {
    if (countOf(entry) && countOf(entry) === countOf(groups.at(-1)[0])) groups.at(-1).push(entry);
    else groups.push([entry]);
  }
  return groups.flatMap((entries) => entries.sort()).join('');
}

// The stock parser charges a resized block to its first site, and so loses each INTERNAL line.
test.each([
  ['mem-leak.stock.txt', [], 'INTERNAL holds 1520B: 389 allocs, 387 frees\n'],
  [
    'mem-leak.stock-leak-only-human.txt',
    ['--leak-only', '--human-readable'],
    'INTERNAL holds 1.48KiB: 389 allocs, 387 frees\n',
  ],
  ['mem-names.stock.txt', [], 'INTERNAL holds 64B: 1 allocs, 0 frees\n'],
])('%s, byte for byte but for one correction', (file, flags, correction) => {
  const ours = memprof(`luajit/${file.split('.')[0]}`, ...flags);
  expect(ours).toContain(correction);
  expect(ours.replace(correction, '')).toBe(withTiesSorted(stock(file)));
});

test('reloaded code has its own allocations', () => {
  expect(memprof('luajit/mem-reload')).toMatch(
    /^ALLOCATIONS\n@release_5.lua:1: 500 events.*\n@release_4.lua:1: 400 events.*\n@release_3.lua:1: 300 events.*\n@release_2.lua:1: 200 events/,
  );
});

test.each(['tarantool/mem-killed', 'tarantool/mem-shop'])(
  "the heap summary of %s has each site's live bytes",
  (name) => {
    const held = {};
    for (const [, site, bytes] of memprof(name, '--leak-only').matchAll(/^(.*) holds (\d+)B/gm)) {
      if (!site.includes('function_alias')) held[site.replace(/:0x\w+$/, '')] = Number(bytes);
    }
    const expected = Object.entries(expectedOf(name).liveBytesBySite).filter(
      ([site]) => !site.includes('\n'),
    );
    expect(held).toEqual(Object.fromEntries(expected));
  },
);

test('sizes round as C rounds them', () => {
  const events = [1152, 1408].map((size, index) => ({
    type: 'alloc',
    site: { trace: index + 1 },
    address: 16 << index,
    size,
  }));
  const text = output(['--leak-only', '--human-readable', '-'], {
    command: 'luajit-parse-memprof',
    input: encode(MEMPROF, [], events).bytes,
  });
  expect(text).toBe(
    'HEAP SUMMARY:\nTRACE [2] holds 1.38KiB: 1 allocs, 0 frees\nTRACE [1] holds 1.12KiB: 1 allocs, 0 frees\n\n',
  );
});

test('sysprof keeps the stock host stacks, and puts every Lua frame in its place', () => {
  const lines = sysprof('luajit/cpu-sandwich');
  const [host, count] = lines.find((line) => line.endsWith('\t763')).split('\t');
  const withoutLua = (stack) => stack.split(';').filter((name) => !name.startsWith('@'));
  const [stockStack] = stock('cpu-sandwich.stock.txt')
    .split('\n')
    .find((line) => line.endsWith(`\t${count}`))
    .split('\t');
  expect(withoutLua(host)).toEqual(withoutLua(stockStack));
  expect(host).toMatch(
    /@sandwich.lua:15;native_each:\w+;lj_BC_FUNCC:\w+;@sandwich.lua:10;native_guard.*@sandwich.lua:5;native_checksum/,
  );
  expect(lines.filter((line) => !/;\t\d+$/.test(line))).toEqual([]);
});

test('sysprof names each trace by number', () => {
  const traces = sysprof('luajit/cpu-jit').flatMap((line) => {
    const [, trace, count] = /;(TRACE .*);\t(\d+)$/.exec(line) ?? [];
    return trace ? [[trace, Number(count)]] : [];
  });
  expect(Object.fromEntries(traces)).toEqual(expectedOf('luajit/cpu-jit').samplesInTrace);
});

test.each(['luajit-parse-memprof', 'luajit-parse-sysprof'])(
  '%s has the stock exit statuses',
  (command) => {
    const otherKind = dumpPath(command.endsWith('memprof') ? 'luajit/cpu-jit' : 'luajit/mem-names');
    for (const args of [['--help'], []]) {
      expect(run(args, { command })).toMatchObject({
        status: 0,
        stdout: expect.stringContaining('SYNOPSIS'),
      });
    }
    expect(run(['--fast', 'x'], { command })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("unrecognized option `--fast'"),
    });
    expect(run(['missing.bin'], { command }).status).toBe(1);
    expect(run([otherKind], { command })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/read it with luajit-parse-/),
    });
  },
);
