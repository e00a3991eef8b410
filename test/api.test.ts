// What programs and scripts rely on. It may gain, and must never lose: see docs/architecture.md.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMANDS } from '../packages/cli/src/commands';
import { output } from './support/command';
import { dumpPath, ROOT, testData } from './support/files';

const read = (...parts) => readFileSync(join(ROOT, ...parts), 'utf8');

test('the library has the types of api/library.api.md', () => {
  execFileSync(process.execPath, ['scripts/build-types.mjs'], { cwd: ROOT });
  expect(read('.cache', 'api', 'library.api.md')).toBe(read('api', 'library.api.md'));
});

test('require and import give every function and class of those types', () => {
  const declared = [
    ...read('api', 'library.api.md').matchAll(/^export (?:function|class) (\w+)/gm),
  ].map(([, name]) => name);
  const keysOf = (loading) =>
    execFileSync(
      process.execPath,
      ['-e', `(async () => console.log(Object.keys(${loading}).join()))()`],
      { cwd: ROOT, encoding: 'utf8' },
    )
      .trim()
      .split(',');
  expect(keysOf("require('ljprof')").sort()).toEqual(declared.sort());
  expect(keysOf("await import('ljprof')")).toEqual(expect.arrayContaining(declared));
});

test('commands and flags', () => {
  const flagOf = ([name, { alias, type, array, choices }]) =>
    [`--${name}`, alias && `-${alias}`, choices?.join('|') ?? type, array && 'repeatable']
      .filter(Boolean)
      .join(' ');
  const commands = COMMANDS.map(({ name, operands, options }) => [
    `${name} ${operands}`,
    Object.entries(options).map(flagOf).sort(),
  ]);
  expect(Object.fromEntries(commands)).toMatchSnapshot();
});

function fieldsOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, `${path}[]`));
  if (typeof value !== 'object' || value === null) return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, field]) => fieldsOf(field, `${path}.${key}`));
}

const CPU = dumpPath('luajit/cpu-jit');
const MEMORY = dumpPath('luajit/mem-reload');

test.each([
  ['info of CPU', ['info', CPU, '--json']],
  ['info of memory', ['info', MEMORY, '--json']],
  ['report of CPU', ['report', CPU, '--json']],
  ['report of memory', ['report', MEMORY, '--json']],
  ['leaks', ['leaks', MEMORY, '--json']],
  ['diff', ['diff', CPU, CPU, '--json']],
  ['symbolize', ['symbolize', testData('workloads', 'luajit', 'native.so'), '0x13e4', '--json']],
  ['events of CPU', ['events', CPU, '--symbols']],
  ['events of memory', ['events', MEMORY]],
])('JSON fields: %s', (_, args) => {
  const records = output(args)
    .split(/\n(?=\{)/)
    .map((record) => JSON.parse(record));
  expect([...new Set(records.flatMap((record) => fieldsOf(record)))].sort()).toMatchSnapshot();
});
