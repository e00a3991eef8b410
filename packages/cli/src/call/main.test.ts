import { defineCommand } from './command';
import { dispatch } from './main';

globalThis.LJPROF_VERSION = '0.0.0';

const OPTIONS = {
  pid: { type: 'number' },
  label: { type: 'string', array: true },
  yes: { type: 'boolean' },
};

async function argumentsOf(shape, words) {
  let given;
  const run = async (args) => void (given = args);
  const command = defineCommand({ name: 'go', summary: '', options: OPTIONS, run, ...shape });
  await dispatch([command], ['go', ...words.split(' ').filter(Boolean)]);
  return given;
}

const LAUNCHER = { operands: '[ADDRESS...]', afterDashes: 'COMMAND...' };

test.each([
  ['--pid 7', { operands: [], pid: 7, '--': [] }],
  ['a 3301', { operands: ['a', '3301'], '--': [] }],
  [
    'a -- luajit -e 1e3 --yes=1 --help -- - -',
    { operands: ['a'], '--': ['luajit', '-e', '1e3', '--yes=1', '--help', '--', '-', '-'] },
  ],
])('a command that takes the words after -- gets them apart: %s', async (words, expected) => {
  expect(await argumentsOf(LAUNCHER, words)).toEqual(expected);
});

test.each([
  ['a -- -b', { operands: ['a', '-b'] }],
  ['--label x - --label y', { operands: ['-'], label: ['x', 'y'] }],
  ['--pid 5 --pid 1 a', { operands: ['a'], pid: 1 }],
  ['--yes a', { operands: ['a'], yes: true }],
  ['--yes=true a', { operands: ['a'], yes: true }],
  ['--yes=false a', { operands: ['a'], yes: false }],
])('any other command gets %s', async (words, expected) => {
  expect(await argumentsOf({ operands: 'DUMP...' }, words)).toEqual(expected);
});

test.each(['1', 'yes', 'TRUE', '0', ''])('--yes=%s is a wrong call', async (value) => {
  await expect(argumentsOf(LAUNCHER, `--yes=${value}`)).rejects.toMatchObject({
    code: 'bad-option',
    message: expect.stringMatching(/^--yes takes no value/),
  });
});
