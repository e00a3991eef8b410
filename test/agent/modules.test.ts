import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AGENT_SOURCE } from '@ljprof/agent';
import { ROOT } from '../support/files';
import { describeWith } from '../support/tools';

const FOLDER = join(ROOT, 'packages', 'agent', 'test');
const RUNNER = join(FOLDER, 'run.lua');
const SUITES = readdirSync(FOLDER).filter((file) => !['run.lua', 'support.lua'].includes(file));

describeWith(['luajit'], "the agent's modules, with a fake clock and disk", () => {
  describe.each(SUITES)('%s', (suite) => {
    const file = join(FOLDER, suite);
    const names = execFileSync('luajit', [RUNNER, file], { encoding: 'utf8' }).trim().split('\n');

    test.each(names.sort())('%s', (name) => {
      const { status, stderr } = spawnSync('luajit', [RUNNER, file, name], { encoding: 'utf8' });
      expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    });
  });

  const withAgent = (lua) =>
    execFileSync('luajit', ['-e', `local agent = loadstring(io.read('*a'))() ${lua}`], {
      input: AGENT_SOURCE,
      encoding: 'utf8',
    });

  test('an error names its module and its true line', () => {
    const printed = withAgent(`rawset(math, 'ceil', nil) print(agent.start({path = 'never'}))`);
    const [, line] = /ljprof\/engines:(\d+): attempt to call field 'ceil'/.exec(printed);
    const source = readFileSync(join(FOLDER, '..', 'src', 'lua', 'engines.lua'), 'utf8');
    expect(source.split('\n')[line - 1]).toContain('math.ceil');
  });

  test('no module of its own is left in package.loaded', () => {
    const printed = withAgent(`agent.start({path = '/no/such/folder/file'})
      for name in pairs(package.loaded) do print(name) end`);
    expect([printed.includes('ffi'), printed.includes('ljprof')]).toEqual([true, false]);
  });
});
