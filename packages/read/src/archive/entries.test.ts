// Recordings that were unpacked, and packed again with the system's tar.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readProfile } from '../../../node/src/library';
import { dumpBytes, scratchFolder, testData } from '../../../../test/support/files';
import { tarOf } from '../../../../test/support/tar';
import { stackLines } from '../../../../test/support/text-profile';

const cwd = scratchFolder();
const tar = (...words) => execFileSync('tar', words, { cwd, maxBuffer: 2 ** 30 });
const pathOf = (mode) => testData('recordings', `v1-${mode}.ljprof`);
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const samplesOf = ({ values }) => values.samples.reduce((sum, value) => sum + value, 0);
const LONG_FOLDER = `запись/${'long '.repeat(40)}`;

/** All but the name of the input. */
function contentOf(profile) {
  const { values, sources, interval, duration, startTime, inputs } = profile;
  const facts = { values, sources, interval, duration, startTime, codes: codesOf(profile) };
  return { ...facts, stacks: stackLines(profile), input: { ...inputs[0], name: '' } };
}

beforeAll(() => {
  for (const [folder, mode] of [
    ['cpu', 'cpu'],
    ['copy', 'cpu'],
    [LONG_FOLDER, 'cpu'],
    ['native', 'native'],
    ['memory', 'memory'],
  ]) {
    mkdirSync(join(cwd, folder), { recursive: true });
    tar('-xf', pathOf(mode), '-C', folder);
  }
  for (const leftover of ['._manifest.json', '._samples.txt', 'sources/._1.lua', '.DS_Store'])
    writeFileSync(join(cwd, 'copy', leftover), '\0\x05\x16\x07');
});

async function expectWhole(mode, bytes) {
  expect(contentOf(await readProfile(bytes))).toEqual(contentOf(await readProfile(pathOf(mode))));
}

test.each([
  'manifest.json sources samples.txt',
  'manifest.json samples.txt sources',
  'sources manifest.json samples.txt',
  'sources samples.txt manifest.json',
  'samples.txt manifest.json sources',
  'samples.txt sources manifest.json',
])('in the order %s', (order) => expectWhole('cpu', tar('-cz', '-C', 'cpu', ...order.split(' '))));

test.each([
  ['with ./ before its names', ['-C', 'cpu', '.']],
  ['inside a folder', ['cpu']],
  ['with absolute names', ['-P', join(cwd, 'cpu')]],
  ["with macOS's hidden files", ['--sort=name', 'copy']],
  ['with pax headers', ['--format=pax', '-C', 'cpu', 'manifest.json', 'samples.txt', 'sources']],
  ['with long names in pax headers', ['--format=pax', LONG_FOLDER]],
  ['with long names in GNU headers', ['--format=gnu', LONG_FOLDER]],
])('%s', (_, words) => expectWhole('cpu', tar('-c', ...words)));

test.each([
  ['native', 'sysprof.bin'],
  ['memory', 'memprof.bin'],
])('of %s, with its dump first', (mode, dump) =>
  expectWhole(mode, tar('-c', '-C', mode, dump, 'sources', 'manifest.json')),
);

test('several in one archive are summed', async () => {
  const profile = await readProfile(tar('-c', '--sort=name', 'cpu', 'copy'));
  expect([samplesOf(profile), codesOf(profile)]).toEqual([2 * 297, []]);
  expect(stackLines(profile).join()).toContain('score (two_handlers.lua:33)');
});

test("dumps with a recording's names, beside another program's manifest, are plain dumps", async () => {
  const dump = dumpBytes('luajit/cpu-jit');
  const profile = await readProfile(
    tarOf({ 'a/sysprof.bin': dump, 'b/sysprof.bin': dump, 'b/manifest.json': '{"app": "shop"}' }),
  );
  expect([samplesOf(profile), codesOf(profile)]).toEqual([2 * 313, ['stray']]);
});

test.each([
  [/lacks 1 of the 1 Lua files/, 'cpu/samples.txt cpu/manifest.json'],
  [/too long after the data/, 'cpu/manifest.json cpu/samples.txt copy cpu/sources'],
  [/without the recording's manifest\.json/, 'cpu/samples.txt cpu/sources'],
  [/manifest comes after its data.*pack it again/, 'cpu/samples.txt copy cpu/manifest.json'],
])('what cannot be used is named: %s', async (message, members) => {
  const { warnings } = await readProfile(tar('-c', ...members.split(' ')));
  expect(warnings).toEqual([expect.objectContaining({ message: expect.stringMatching(message) })]);
});

test('one without its data is refused', () =>
  expect(readProfile(tar('-c', 'cpu/sources', 'cpu/manifest.json'))).rejects.toThrow(/no data/));

test('a second recording in a .ljprof file is not dropped in silence', async () => {
  const bytes = readFileSync(pathOf('cpu'));
  expect(codesOf(await readProfile(Buffer.concat([bytes, bytes])))).toEqual(['skipped']);
});

test('a cut one keeps its names, and tells of the cut once', async () => {
  const bytes = tar('-c', '-b1', '-C', 'cpu', 'manifest.json', 'sources', 'samples.txt');
  const profile = await readProfile(bytes.subarray(0, -3000));
  expect(codesOf(profile)).toEqual(['cut']);
  expect(stackLines(profile).join()).toContain('score (two_handlers.lua:33)');
});

test('a damaged header costs only its own file', async () => {
  const dump = dumpBytes('luajit/cpu-jit');
  const profile = await readProfile(tarOf({ 'a.bin': dump, 'b.bin': dump }).fill(0x78, 124, 130));
  expect([samplesOf(profile), codesOf(profile)]).toEqual([313, ['damaged']]);
});
