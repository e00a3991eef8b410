// Each folder here is what a release offered. It never changes, and all of it must go on working.
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../support/command';
import { dumpPath, ROOT, testData } from '../support/files';
import { blocksOf, EXAMPLE_OUTPUTS, manualFolder } from '../support/manual';
import { flagsOf, JSON_CALLS, jsonFieldsOf } from '../support/surface';

const RELEASES = readdirSync(__dirname).filter((name) => /^\d/.test(name));

/** `--frames all|lua` stands for one promise for each choice. */
const eachChoice = (flags) =>
  flags.flatMap((flag) => {
    const [choices] = /\S+\|\S+/.exec(flag) ?? [];
    return choices?.split('|').map((choice) => flag.replace(choices, choice)) ?? flag;
  });

describe.each(RELEASES)('release %s', (release) => {
  const folder = join(__dirname, release);
  const surface = JSON.parse(readFileSync(join(folder, 'surface.json'), 'utf8'));
  const { cwd, execute, runBlock } = manualFolder();
  beforeAll(() => {
    cpSync(join(folder, 'examples'), join(cwd, 'examples'), { recursive: true });
    cpSync(join(ROOT, 'examples', 'shop-cpu.bin.gz'), join(cwd, 'examples', 'shop-cpu.bin.gz'));
    symlinkSync(testData(), join(cwd, 'test-data'));
  });

  test.each(readdirSync(join(folder, 'examples')))('its example %s', async (file) => {
    expect(await execute('node', join('examples', file))).toMatch(EXAMPLE_OUTPUTS[file]);
  });

  test.each(blocksOf(`test/releases/${release}/calls.md`))('its call $start', async (block) => {
    await expect(runBlock(block)).resolves.toEqual(expect.any(String));
  });

  test.each(readdirSync(join(folder, 'baselines')))('its baseline %s passes the gate', (file) => {
    const naming = file.includes('.named.')
      ? ['--source-root', testData('workloads', 'tarantool')]
      : [];
    const dump = dumpPath(`tarantool/${file.split('.')[0]}`);
    const { status, stdout } = run([
      'diff',
      join(folder, 'baselines', file),
      dump,
      ...naming,
      '--fail-above',
      '0.1',
    ]);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/No share changed/)]);
  });

  test('its exports', async () => {
    const names = await execute('node', '-p', "Object.keys(require('ljprof')).join()");
    expect(names.trim().split(',')).toEqual(expect.arrayContaining(surface.exported));
  });

  test.each(Object.entries(surface.flags))('the flags of %s', async (command, flags) => {
    expect(eachChoice(await flagsOf(command))).toEqual(expect.arrayContaining(eachChoice(flags)));
  });

  test.each(Object.entries(surface.json))('the JSON of %s', (call, fields) => {
    expect(jsonFieldsOf(JSON_CALLS[call])).toEqual(expect.arrayContaining(fields));
  });
});
