// What a user sees when the input, the output or the call is wrong.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  cpSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { readError } from '../packages/node/src/input/system-error';
import { commandPath, output, run } from './support/command';
import { dumpBytes, dumpPath, scratchFolder, testData } from './support/files';
import { describeWith } from './support/tools';

const cwd = scratchFolder();
const CPU = dumpPath('luajit/cpu-jit');
const whole = dumpBytes('luajit/cpu-jit');
const write = (name, bytes) => (writeFileSync(join(cwd, name), bytes), name);
const read = (name) => readFileSync(join(cwd, name));
const shell = (script) =>
  spawnSync('bash', ['-o', 'pipefail', '-c', `ljprof() { "$NODE" "$LJPROF" "$@"; }; ${script}`], {
    cwd,
    encoding: 'utf8',
    env: { ...process.env, NODE: process.execPath, LJPROF: commandPath(), CPU },
  });

function expectOneLine({ status, stdout, stderr }, expectedStatus, message) {
  expect({ status, stdout }).toEqual({ status: expectedStatus, stdout: '' });
  expect(stderr).toMatch(/^ljprof: error: [^\n]+\n$/);
  expect(stderr).toMatch(message);
}

describe('input that gives no result exits with 1', () => {
  test.each([
    [/missing\.bin: no such file/, () => 'missing.bin'],
    [/empty\.bin: the file is empty.*8 MiB/, () => write('empty.bin', '')],
    [/inside its symbol table/, () => write('early.bin', whole.subarray(0, 5000))],
    [/this is text/, () => write('notes.txt', 'Dear reader,\nthis is no dump.\n')],
    [/ELF binary/, () => testData('workloads', 'luajit', 'native.so')],
    [/LuaVela/, () => write('vela.bin', 'ujs\x01\0\0\0\0\0')],
    [/version 9 is not known/, () => write('fork.bin', Buffer.from(whole).fill(9, 3, 4))],
    [/red\\x1B\[31m\.bin: no such file/, () => 'red\x1b[31m.bin'],
  ])('%s', (message, file) => {
    const name = file();
    for (const command of ['report', 'events'])
      expectOneLine(run([command, name], { cwd }), 1, message);
  });

  test('no permission', () => {
    // Root may read anything, so there only the message can be checked.
    expect(readError({ code: 'EACCES' }, 'a.bin').message).toMatch(/^a\.bin: no permission/);
    if (process.getuid() === 0) return;
    chmodSync(join(cwd, write('private.bin', whole)), 0);
    expectOneLine(run(['private.bin'], { cwd }), 1, /no permission/);
  });

  test('leaks of a CPU dump', () => expectOneLine(run(['leaks', CPU]), 1, /record --memory/));
});

test.each(['info', 'folded', 'events'])(
  '%s of a cut dump gives a result and a warning, or 1 under --strict',
  (command) => {
    const file = write('cut.bin', whole.subarray(0, 130_000));
    const { status, stdout, stderr } = run([command, file], { cwd });
    expect([status, stdout.length > 0]).toEqual([0, true]);
    expect(stderr).toMatch(
      /^ljprof: warning: cut\.bin: the dump is cut short at byte 130000[^\n]*\n$/,
    );
    expect(run([command, file, '--strict'], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/byte 130000/),
    });
  },
);

test.each([
  [['flamgraph', CPU], /"flamgraph" is neither a command nor a file/],
  [['folded'], /folded needs DUMP/],
  [['flamegraph', CPU, 'out.svg'], /put -o before it/],
  [[CPU, '-o', 'report.html'], /use ljprof flamegraph/],
  [['info', CPU, CPU], /one too many/],
  [['folded', '-', '-'], /only once/],
  [[CPU, '--colour'], /Unknown argument: colour/],
  [[CPU, '--top', 'many'], /--top takes a whole number/],
  [[CPU, '--strict=1'], /--strict takes no value/],
  [['--json=yes', 'info', CPU], /--json takes no value/],
  [['export', CPU], /Missing required argument: to/],
  [[CPU, '--top'], /Not enough arguments following: top/],
  [[CPU, '--metric', 'speed'], /no metric speed; it has samples/],
  [[CPU, '--metric', 'inuse_space'], /CPU profile has no metric inuse_space/],
  [[CPU, '--focus', '('], /focus/],
])('a wrong call exits with 2: %#', (args, message) => expectOneLine(run(args), 2, message));

test('under --strict, a gate with nothing to compare fails', () => {
  const { status, stderr } = run([
    'diff',
    CPU,
    dumpPath('luajit/cpu-empty'),
    '--fail-above',
    '5',
    '--strict',
  ]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/error: .*the after side is empty/)]);
});

test('folded text among dumps is named', () => {
  write('earlier.folded', output(['folded', CPU]));
  expect(run([CPU, 'earlier.folded'], { cwd }).stderr).toMatch(
    /folded text is added to the dumps: earlier\.folded/,
  );
});

test('a file may be named like a number or an option', () => {
  const expected = output(['folded', CPU]);
  expect(output(['folded', write('1e3', whole)], { cwd })).toBe(expected);
  expect(output(['folded', '-o', '-', '--', write('-x', whole)], { cwd })).toBe(expected);
});

describe('-o', () => {
  test('never overwrites an input, under any name', () => {
    write('input.bin', whole);
    linkSync(join(cwd, 'input.bin'), join(cwd, 'alias.bin'));
    mkdirSync(join(cwd, 'dumps'));
    cpSync(join(cwd, 'input.bin'), join(cwd, 'dumps', 'a.bin'));
    expectOneLine(run(['folded', 'input.bin', '-o', 'alias.bin'], { cwd }), 2, /is an input/);
    expectOneLine(run(['folded', 'dumps', '-o', 'dumps/a.bin'], { cwd }), 2, /is an input/);
    expectOneLine(shell('ljprof events - -o input.bin < input.bin'), 2, /is an input/);
    expect([read('input.bin'), read('dumps/a.bin')].map((bytes) => bytes.equals(whole))).toEqual([
      true,
      true,
    ]);
  });

  test('never overwrites another dump, as a forgotten name before a glob would', () => {
    for (const bytes of [
      whole,
      readFileSync(CPU),
      readFileSync(testData('zstd', 'whole.bin.zst')),
    ]) {
      expectOneLine(
        run(['folded', '-o', write('first.bin', bytes), CPU], { cwd }),
        2,
        /first\.bin is a dump/,
      );
    }
    for (let time = 0; time < 2; time++)
      output(['export', CPU, '--to', 'pprof', '-o', 'again.gz'], { cwd });
  });

  test('names a folder that is missing', () => {
    expectOneLine(
      run(['folded', CPU, '-o', 'none/out'], { cwd }),
      1,
      /none\/out: .*folder does not exist/,
    );
  });

  test('keeps the old file when the write runs out of room', () => {
    write('kept', 'old');
    expectOneLine(
      shell('trap "" XFSZ; ulimit -f 8; ljprof events "$CPU" -o kept'),
      1,
      /kept: cannot write it/,
    );
    expect([
      String(read('kept')),
      readdirSync(cwd).filter((name) => name.endsWith('.tmp')),
    ]).toEqual(['old', []]);
  });

  test('keeps the old file when it is interrupted', async () => {
    write('interrupted', 'old');
    const hasTemporary = () => readdirSync(cwd).some((name) => name.endsWith('.tmp'));
    const child = spawn(process.execPath, [commandPath(), 'events', '-', '-o', 'interrupted'], {
      cwd,
    });
    child.stdin.on('error', () => {}).write(whole.subarray(0, -1));
    while (!hasTemporary() && child.exitCode === null) await setTimeout(20);
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([null, 'SIGINT']);
    expect([String(read('interrupted')), hasTemporary()]).toEqual(['old', false]);
  });
});

(existsSync('/dev/full') ? test : test.skip)('a full disk is an error', () => {
  expectOneLine(shell('ljprof folded "$CPU" > /dev/full'), 1, /no space left/);
  expectOneLine(shell('ljprof folded "$CPU" -o /dev/full'), 1, /no space left/);
});

test('a closed pipe ends quietly', () => {
  const { status, stdout, stderr } = shell('ljprof events --symbols "$CPU" | head -n 1');
  expect([status, stdout.split('\n').length, stderr]).toEqual([0, 2, '']);
});

test('a pipe is read by its name', () => {
  expect(shell('ljprof folded <(cat "$CPU")').stdout).toBe(output(['folded', CPU]));
});

describeWith(['script'], 'on a terminal', () => {
  const onTerminal = (words, before = '') =>
    shell(`TERM=xterm CI= script -qec '${before} "$NODE" "$LJPROF" ${words}' /dev/null`);

  test('binary output is refused', () => {
    expect(onTerminal('export "$CPU" --to pprof')).toMatchObject({
      status: 2,
      stdout: expect.stringMatching(/not written to a terminal/),
    });
  });

  test('long work shows progress, and clears it', () => {
    write('slow.bin', whole);
    const { stdout } = onTerminal(
      'info -',
      '(head -c 99 slow.bin; sleep 4; tail -c +100 slow.bin) |',
    );
    expect(stdout).toContain('\r\x1b[KReading ');
    expect(stdout.slice(stdout.lastIndexOf('\x1b[K'))).not.toContain('Reading');
  });
});
