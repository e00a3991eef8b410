// What programs and scripts rely on, so that a change to it is seen in review.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadCommands } from '../packages/cli/src/commands';
import { ROOT } from './support/files';
import { flagsOf, JSON_CALLS, jsonFieldsOf } from './support/surface';

const read = (...parts) => readFileSync(join(ROOT, ...parts), 'utf8');

test('the library has the types of api/library.api.md', () => {
  execFileSync(process.execPath, ['scripts/build-types.mjs'], { cwd: ROOT });
  expect(read('.cache', 'api', 'library.api.md')).toBe(read('api', 'library.api.md'));
});

test('every type that the library mentions is exported', () => {
  expect(read('api', 'library.api.md').match(/^(?:interface|type|class) \w+/gm)).toBeNull();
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

test('commands and flags', async () => {
  const flags = {};
  for (const { name, operands } of await loadCommands())
    flags[`${name} ${operands}`] = await flagsOf(name);
  expect(flags).toMatchSnapshot();
});

test.each(Object.entries(JSON_CALLS))('JSON fields: %s', (_, args) => {
  expect(jsonFieldsOf(args)).toMatchSnapshot();
});
