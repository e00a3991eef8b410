import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commandPath, output, run } from '../support/command';
import { dumpPath, expectedOf, scratchFolder } from '../support/files';

const scratch = scratchFolder();
const [before, after] = ['tarantool/cpu-before', 'tarantool/cpu-after'].map(dumpPath);
const empty = dumpPath('luajit/cpu-empty');
const json = (...args) => JSON.parse(output(['diff', ...args, '--json']));

function folded(name, text) {
  writeFileSync(join(scratch, name), text);
  return name;
}

const [old, young] = [
  folded('old', 'main;a 500\nmain;b 497\nmain;legacy;c 3\n'),
  folded('new', 'main;a 1400\nmain;b 594\nmain;fresh;c 6\n'),
];
const runHere = (...args) => run(['diff', ...args], { cwd: scratch });

test('the planted regression comes first, and is the only change beyond noise', () => {
  const { changes, sumBefore, sumAfter } = json(before, after);
  expect(sumBefore).toBe(expectedOf('tarantool/cpu-before').samples);
  expect(sumAfter).toBe(expectedOf('tarantool/cpu-after').samples);
  expect(changes.filter(({ noise }) => !noise)).toEqual([changes[0]]);
  expect(changes[0]).toMatchObject({ name: 'shop/pricing.lua:6', kind: 'lua' });
  for (const side of ['before', 'after']) {
    expect(changes.reduce((sum, change) => sum + change[side], 0)).toBeCloseTo(1, 9);
  }
  const growths = changes.map((change) => change.after - change.before);
  expect(growths).toEqual(growths.toSorted((a, b) => b - a));
});

test('the table', () => {
  expect(runHere(old, young)).toEqual({
    status: 0,
    stderr: '',
    stdout: `CPU samples
  before  old, 1,000 samples
  after   new, 2,000 samples

2 shares changed beyond noise.

Grew
      self  before  after  with callees    function
  +20.0 pt   50.0%  70.0%      +20.0 pt    a

Shrank
      self  before  after  with callees    function
  -20.0 pt   49.7%  29.7%      -20.0 pt    b

Appeared: 1 function
  total  function
   0.3%  fresh

Vanished: 1 function
  total  function
   0.3%  legacy
`,
  });
});

test('noise does not crowd a real change out of the table', () => {
  const first = folded('few', 'main;big 5000\nmain;rest 5000\n');
  const second = folded('more', 'main;big 5060\nmain;rest 4910\nmain;small 30\n');
  const { stdout } = runHere(first, second, '--top', '1');
  expect(stdout).toMatch(/Grew\n.*\n.* new +small\n {2}and 1 more, within noise\n/);
});

test.each([
  [3, before, after, '5'],
  [0, before, after, '15%'],
  [0, after, before, '1'],
  [0, before, before, '0'],
  [0, dumpPath('tarantool/mem-shop'), dumpPath('tarantool/mem-shop'), '0'],
  [2, before, after, 'much'],
  [2, before, after, ''],
])('the gate exits with %i (case %#)', (status, first, second, points) => {
  expect(run(['diff', first, second, '--fail-above', points]).status).toBe(status);
});

test('the gate says why it failed, and what it let pass as noise', () => {
  expect(runHere(old, young, '--fail-above', '5').stderr).toBe(
    'ljprof: error: a grew past --fail-above 5: +20.0 pt\n',
  );
  const sides = [folded('x', 'm;a 1\nm;b 3\n'), folded('y', 'm;a 3\nm;b 1\n')];
  expect(runHere(...sides, '--fail-above', '5')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('a grew past --fail-above 5, but within noise'),
  });
});

test('a closed pipe does not turn a failed gate into a pass', async () => {
  const args = [commandPath(), 'diff', old, young, '--fail-above', '5'];
  const child = spawn(process.execPath, args, {
    cwd: scratch,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  child.stdout.destroy();
  expect((await once(child, 'exit'))[0]).toBe(3);
});

test('--absolute compares amounts, and gates on percent of the earlier whole', () => {
  const { status, stdout } = runHere(old, young, '--absolute', '--json', '--fail-above', '89');
  expect(status).toBe(3);
  expect(JSON.parse(stdout).changes[0]).toMatchObject({ name: 'a', before: 500, after: 1400 });
  expect(runHere(old, young, '--absolute', '--fail-above', '90').status).toBe(0);
});

test('memory compares by site, in any metric, and with a folded baseline', () => {
  const [reload, leak] = ['luajit/mem-reload', 'luajit/mem-leak'].map(dumpPath);
  const options = ['--metric', 'inuse_space', '--absolute'];
  const direct = json(reload, leak, ...options);
  expect(direct.sumAfter).toBe(expectedOf('luajit/mem-leak').liveBytes);
  expect(direct.changes.filter(({ kind }) => kind === 'group')).toEqual([]);
  const baseline = folded('memory', output(['folded', reload, '--metric', 'inuse_space']));
  expect(json(join(scratch, baseline), leak, ...options)).toEqual(direct);
});

test.each([
  [empty, after],
  [after, empty],
  [empty, empty],
])('an empty side is said, with no NaN, and fails the gate (%#)', (...sides) => {
  const picture = join(scratch, 'empty.svg');
  const { status, stdout, stderr } = run(['diff', ...sides, '--fail-above', '1', '-o', picture]);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/cannot judge: the \w+ side is empty/),
  ]);
  expect(stdout).toMatch(/empty/);
  expect(stdout + readFileSync(picture, 'utf8')).not.toMatch(/NaN|Infinity/);
});

describe('a gate that cannot judge', () => {
  const gate = (...args) => runHere(...args, '--fail-above', '5');

  test('does not pass on amounts either, nor on an empty file', () => {
    expect(gate(after, empty, '--absolute').status).toBe(1);
    expect(gate(folded('nothing', ''), young).status).toBe(1);
    expect(runHere(after, empty).status).toBe(0);
  });

  test('does not pass for want of what damage took, but fails on what is left', () => {
    const killed = dumpPath('tarantool/cpu-killed');
    expect(gate(killed, killed)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('could not be read'),
    });
    const torn = (name, a) => folded(name, `main;a ${a}\nmain;b 497\nmain;b;c\nmain;legacy;c 3\n`);
    expect(gate(old, torn('same', 500)).status).toBe(1);
    expect(gate(old, torn('worse', 1400)).status).toBe(3);
    mkdirSync(join(scratch, 'lossy'));
    copyFileSync(join(scratch, old), join(scratch, 'lossy', 'a'));
    writeFileSync(join(scratch, 'lossy', 'b'), Buffer.alloc(64));
    expect(gate(old, 'lossy').status).toBe(1);
  });

  test('gives no figure for a side that could not be measured', () => {
    const sides = ['tarantool/mem-symbol-flood', 'tarantool/mem-leak'].map(dumpPath);
    const { status, stderr } = gate(...sides, '--metric', 'survived_space', '-o', 'short.svg');
    expect([status, stderr]).toEqual([1, expect.stringContaining('before side is too short')]);
    const picture = readFileSync(join(scratch, 'short.svg'), 'utf8');
    expect(picture).toMatch(/not conclusive → [\d.]+ KiB/);
    expect(picture).not.toMatch(/[\dB%] → [\d.]+( [KM]?i?B|%)| pt\b/);
  });
});

describe('a release with five leaks', () => {
  const sides = ['tarantool/mem-no-leak', 'tarantool/mem-leaks-mixed'].map(dumpPath);
  const real = (metric) => json(...sides, '--metric', metric).changes.filter(({ noise }) => !noise);

  test('fails the gate, though one large table is most of the baseline', () => {
    const gate = run(['diff', ...sides, '--metric', 'survived_space', '--fail-above', '5']);
    expect(gate.status).toBe(3);
    const { suspects } = JSON.parse(output(['leaks', sides[1], '--json']));
    expect(real('survived_space').map(({ name }) => name)).toEqual(
      expect.arrayContaining(suspects.map(({ name }) => name)),
    );
  });

  test('shows a new site of many blocks, and no change that is too small to matter', () => {
    const changes = real('alloc_space');
    expect(changes.map(({ name }) => name)).toContain('[trace] desk/faults.lua:41');
    expect(changes.filter(({ before, after }) => Math.abs(after - before) < 0.001)).toEqual([]);
  });
});

test('-o draws by the extension and still prints the table, or else takes the text', () => {
  const table = runHere(old, young).stdout;
  const written = (file) => readFileSync(join(scratch, file), 'utf8');
  expect(runHere(old, young, '-o', 'd.svg').stdout).toBe(table);
  expect(written('d.svg')).toMatch(/<svg[^]*legacy/);
  expect(runHere(old, young, '-o', 'd.html', '--fail-above', '5').status).toBe(3);
  expect(written('d.html')).toMatch(/^<!doctype html>/i);
  expect(runHere(old, young, '-o', 'd.txt').stdout).toBe('');
  expect(written('d.txt')).toBe(table);
});

test('a side may be a folder or standard input', () => {
  mkdirSync(join(scratch, 'cluster'));
  for (const name of ['a', 'b']) copyFileSync(join(scratch, old), join(scratch, 'cluster', name));
  const { stdout } = run(['diff', 'cluster', '-', '--json'], { cwd: scratch, input: 'main;a 7\n' });
  expect(JSON.parse(stdout)).toMatchObject({ sumBefore: 2000, sumAfter: 7 });
  expect(runHere('-', '-').status).toBe(2);
});

test('CPU against memory is an error that names both', () => {
  const memory = dumpPath('luajit/mem-reload');
  expect(run(['diff', before, memory])).toEqual({
    status: 1,
    stdout: '',
    stderr: `ljprof: error: cannot compare ${before}, a CPU profile, with ${memory}, a memory profile\n`,
  });
});

test.each([
  ['notes and logs', { 'README.md': 'Build 1234\n', 'stderr.log': '', 'meta.json': '{}\n' }, 0],
  ['an empty dump', { 'b.bin': '' }, 1],
  ['an error in place of a dump', { 'b.txt': 'The benchmark crashed.\n' }, 1],
])('a gate on a folder with %s', (name, files, status) => {
  mkdirSync(join(scratch, name));
  copyFileSync(join(scratch, old), join(scratch, name, 'a.txt'));
  for (const [file, text] of Object.entries(files)) writeFileSync(join(scratch, name, file), text);
  expect(runHere(old, name, '--fail-above', '5').status).toBe(status);
});
