import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { output, run } from '../support/command';
import { encode, SYSPROF } from '../support/encoder';
import { dumpPath, scratchFolder, testData } from '../support/files';

const cwd = scratchFolder();
beforeAll(() => {
  const prefixes = { 41: '/srv/releases/41/', 42: '/srv/releases/42/', dot: './', bare: '' };
  for (const [name, prefix] of Object.entries(prefixes))
    writeFileSync(
      join(cwd, `r${name}`),
      `${prefix}app/x.lua:1 700\n${prefix}app/x.lua:1;${prefix}app/y.lua:1 300\n`,
    );
  mkdirSync(join(cwd, 'src', 'app'), { recursive: true });
  for (const name of ['x', 'y'])
    writeFileSync(join(cwd, 'src', 'app', `${name}.lua`), `function ${name}() end\n`);
});
const gate = (...args) => run(['diff', ...args, '--fail-above', '15'], { cwd });

test.each([
  [['rdot', 'rbare']],
  [['r41', 'r42', '--strip-prefix', '/srv/releases/*']],
  [['r41', 'r42', '--strip-prefix', '/srv/releases/41', '--strip-prefix', '/srv/releases/42/']],
  [['r41', 'r42', '--source-root', 'src']],
])('the same code matches: %j', (args) => expect(gate(...args).status).toBe(0));

test('sides that differ only by a prefix say so', () => {
  const { status, stdout } = gate('r41', 'r42');
  expect([status, stdout]).toEqual([
    3,
    expect.stringMatching(/--strip-prefix\s+\/srv\/releases\/41/),
  ]);
});

test('a builtin written in Lua has its name', () => {
  const line = 2 ** 32 - 1;
  const symbols = [{ type: 'lua', address: 0x40000, chunk: 'remove', line }];
  const sample = { type: 'sample', state: 'LFUNC', lua: [{ lua: 0x40000, line }], host: [] };
  const input = encode(SYSPROF, symbols, [sample]).bytes;
  expect(output(['folded', '-'], { input })).toBe('table.remove 1\n');
});

test("a trace's site is named like any other", () => {
  const source = ['--source-root', testData('workloads', 'tarantool')];
  expect(output(['folded', dumpPath('tarantool/mem-leak'), ...source])).toContain(
    '[trace] M.remember (shop/cache.lua:6)',
  );
});

test('--by module tells the program from its rocks and from Tarantool', () => {
  const report = output([
    'report',
    dumpPath('tarantool/cpu-callers-market'),
    '--by',
    'module',
    '--top',
    '20',
  ]);
  for (const row of [/program +app\n/, /rock +crud\n/, /tarantool +\S+\n/])
    expect(report).toMatch(row);
});
