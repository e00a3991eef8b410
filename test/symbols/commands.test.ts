import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commandPath, output, run } from '../support/command';
import { dumpPath, scratchFolder, testData } from '../support/files';

const NATIVE = testData('workloads/luajit/native.so');

describe('symbolize', () => {
  test('prints inlined calls innermost first, in the order asked', () => {
    expect(output(['symbolize', NATIVE, '13e4', '0x10', '0x1000'])).toBe(
      '0x13e4: ledger::digest at ./native.cpp:35\n (inlined by) native_checksum at ./native.cpp:42\n0x10: ??\n0x1000: _init\n',
    );
  });

  test('reads standard input, and prints a JSON line for each address', () => {
    const lines = output(['symbolize', NATIVE, '--json'], {
      input: 'FFFFFFFFFFFFFFFF\r\n\n1000 0x13c0',
    });
    expect(
      lines
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual([
      { address: '0xffffffffffffffff', frames: [] },
      { address: '0x1000', frames: [{ function: '_init', file: null, line: null }] },
      {
        address: '0x13c0',
        frames: [{ function: 'native_checksum', file: './native.cpp', line: 41 }],
      },
    ]);
  });

  test('answers before its input ends', async () => {
    const child = spawn(process.execPath, [commandPath(), 'symbolize', NATIVE]);
    child.stdin.write('1000\n');
    expect(String(await once(child.stdout, 'data'))).toBe('0x1000: _init\n');
    child.stdin.end();
    expect(await once(child, 'exit')).toEqual([0, null]);
  });

  test('a wrong call exits with 2, and a wrong file with 1', () => {
    expect(run(['symbolize', NATIVE, 'main'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('"main" is not an address'),
    });
    expect(run(['symbolize', __filename, '1'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('not an ELF file'),
    });
  });

  test('warns once', () => {
    const { status, stderr } = run(['symbolize', testData('symbols/forms/dwz.so'), '2d0', '2d1']);
    expect([status, stderr]).toEqual([
      0,
      expect.stringMatching(/^ljprof: warning: [^:]*dwz\.so: part of .*\n$/),
    ]);
  });
});

describe('source', () => {
  const scratch = scratchFolder();
  const list = (dump, ...args) =>
    output([
      'source',
      dumpPath(dump),
      '--source-root',
      testData('workloads', dump.split('/')[0]),
      ...args,
    ]);

  test('shows CPU samples by function and by trace', () => {
    const text = list('tarantool/cpu-shop');
    expect(text).toContain('M.risk_score (shop/pricing.lua:6): here 165 samples (6.7%), total 165');
    expect(text).toMatch(/^ +2 +0\.1% +6 {2}function M\.risk_score/m);
    expect(text).toMatch(/^ +163 +6\.6% +trace 70 +8 +for i = 1, M\.risk_rounds do$/m);
    expect(text).toContain('source was not found or does not fit: builtin/');
  });

  test('shows memory by line', () => {
    const text = list('luajit/mem-leak', '--metric', 'inuse_objects', '--top', '1');
    expect(text).toMatch(/^ +6,001 +99\.4% +8 +sessions\[id\] = /m);
    expect(text).not.toContain('remember');
  });

  test('names a function that allocated only in its traces', () => {
    const text = list('tarantool/mem-leak', '--metric', 'survived_space', '--top', '1');
    expect(text).toContain('M.remember (shop/cache.lua:6)');
  });

  test("a file's text cannot steer the terminal", () => {
    const source = readFileSync(testData('workloads/luajit/leak.lua'), 'utf8');
    writeFileSync(join(scratch, 'leak.lua'), source.replace('token-', '\x1b[2J'));
    const text = output(['source', dumpPath('luajit/mem-leak'), '--source-root', scratch]);
    expect(text).toContain("token = '\\x1B[2J'");
  });

  test('needs a source root', () => {
    expect(run(['source', dumpPath('luajit/mem-leak')])).toMatchObject({ status: 2, stdout: '' });
  });
});
