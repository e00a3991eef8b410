import { spawnSync } from 'node:child_process';
import { copyFileSync, createReadStream, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { totalOf } from '@ljprof/profile';
import { output, run } from '../support/command';
import { dumpPath, expectedOf, ROOT, scratchFolder, testData } from '../support/files';

// eslint-disable-next-line @typescript-eslint/no-require-imports
const { LjprofError, readProfile, readProfiles } = require(ROOT);
const scratch = scratchFolder();

const CPU = ['tarantool/cpu-shop', 'tarantool/cpu-killed', 'luajit/cpu-jit', 'luajit/cpu-empty'];
const [shop, killed, jit] = CPU.map(dumpPath);
const sum = (values) => values.reduce((total, value) => total + value, 0);

function folderWith(name, files) {
  const folder = join(scratch, name);
  mkdirSync(folder, { recursive: true });
  for (const [file, from] of Object.entries(files)) {
    if (from.startsWith(ROOT)) copyFileSync(from, join(folder, file));
    else writeFileSync(join(folder, file), from);
  }
  return folder;
}

/** Keeps the calling thread waiting until others have read `bytes`, so that workers do the work. */
function heldUntil(bytes) {
  const stream = new PassThrough();
  const onProgress = ({ bytesRead }) => {
    if (bytesRead >= bytes && !stream.writableEnded) stream.end('held 1\n');
  };
  return { stream, onProgress };
}

const sizeOf = (paths) => sum(paths.map((path) => statSync(path).size));

test('the sum has every sample, and is the same in any order on any threads', async () => {
  const paths = CPU.map(dumpPath);
  const options = { sourceRoots: [testData('workloads/tarantool')] };
  const serial = await readProfiles([...paths, new PassThrough().end('held 1\n')], {
    ...options,
    jobs: 1,
  });
  const { stream, onProgress } = heldUntil(sizeOf(paths));
  const threaded = await readProfiles([stream, ...paths.reverse()], {
    ...options,
    jobs: 3,
    onProgress,
  });

  expect(totalOf(serial)).toBe(1 + sum(CPU.map((name) => expectedOf(name).samples)));
  expect(serial.frames.map(({ name }) => name)).toContain('M.risk_score (shop/pricing.lua:6)');
  expect(serial.sources.has('shop/pricing.lua')).toBe(true);
  expect(serial.warnings).toContainEqual(expect.objectContaining({ code: 'cut', source: killed }));
  const text = (profile) => JSON.stringify({ ...profile, sources: [...profile.sources] });
  expect(text(threaded)).toBe(text(serial));
});

test.each([
  ['report', '--json'],
  ['export', '--to', 'speedscope'],
])('%s gives the same output for any order and --jobs', (...command) => {
  const first = run([...command, shop, killed, jit, '--jobs', '1']);
  expect(first.status).toBe(0);
  expect(run([...command, jit, killed, shop, '--jobs', '3'])).toEqual(first);
});

test('one dump, even in a folder, is what readProfile gives', async () => {
  const folder = folderWith('one', { 'a.bin': dumpPath('luajit/mem-reload'), '.a.swp': 'x' });
  const alone = await readProfile(join(folder, 'a.bin'));
  expect(await readProfiles(folder)).toEqual(alone);
});

describe('memory', () => {
  const [leak, short] = ['luajit/mem-leak', 'tarantool/mem-shop'];

  test('peaks add up, and a dump too short for a leak verdict is named', async () => {
    const merged = await readProfiles([leak, short].map(dumpPath));
    const peaks = [leak, short].map((name) => expectedOf(name).peakLiveBytes);
    expect(totalOf(merged, 'peak_space')).toBe(sum(peaks));
    const alone = await readProfile(dumpPath(leak));
    expect(totalOf(merged, 'survived_space')).toBe(totalOf(alone, 'survived_space'));
    expect(merged.heap).toBeUndefined();
    expect(merged.warnings).toMatchObject([{ code: 'inconclusive' }]);
    expect(merged.warnings[0].message).toMatch(/: \S+mem-shop.bin.gz$/);
  });

  test('does not mix with CPU, and the error names the same two files on any threads', () => {
    const paths = [shop, dumpPath(short), jit, dumpPath(leak)];
    const stderr = `ljprof: error: cannot merge ${jit}, a CPU profile, with ${dumpPath(leak)}, a memory profile; read each kind by itself\n`;
    for (const jobs of ['1', '4']) {
      expect(run(['folded', ...paths, '--jobs', jobs])).toEqual({ status: 1, stdout: '', stderr });
    }
  });
});

describe('unreadable inputs', () => {
  const folder = folderWith('mixed', { 'a.bin': jit, 'b.bin': '', 'c.txt': 'notes', 'd.bin': jit });

  test('are named and skipped', () => {
    const { status, stdout, stderr } = run(['folded', folder, join(scratch, 'missing.bin')]);
    expect([status, stdout]).toEqual([0, output(['folded', jit, jit])]);
    expect(stderr.trimEnd().split('\n')).toEqual([
      expect.stringMatching(/missing.bin: skipped: no such file/),
      expect.stringMatching(/b.bin: skipped: the file is empty/),
      expect.stringMatching(/c.txt: this is no dump, and is left out/),
    ]);
  });

  test('are fatal under strict, with a typed error even from a worker', async () => {
    const { stream, onProgress } = heldUntil(sizeOf([killed]));
    const options = { strict: true, jobs: 2, onProgress };
    const error = await readProfiles([stream, killed], options).catch((caught) => caught);
    expect(error).toBeInstanceOf(LjprofError);
    expect(error).toMatchObject({ code: 'cut', source: killed, offset: expect.any(Number) });
    expect(run(['folded', folder, '--strict'])).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^[^\n]*b.bin: the file is empty[^\n]*\n$/),
    });
  });

  test('are an error when there is nothing else', async () => {
    const paths = ['c.txt', 'b.bin'].map((file) => join(folder, file));
    await expect(readProfiles(paths)).rejects.toThrow(/b.bin: the file is empty.*c.txt/);
  });

  test('do not hide a wrong option', async () => {
    const binaries = [join(scratch, 'missing.so')];
    await expect(readProfiles([jit, shop], { binaries })).rejects.toThrow(/^\S+missing.so: [^(]*$/);
    await expect(readProfiles([jit, shop], { jobs: 0 })).rejects.toThrow('jobs must be');
    await expect(readProfiles([])).rejects.toThrow('at least one dump');
  });
});

test('folders inside a folder are not passed over in silence', async () => {
  folderWith('nested/instance', { 'a.bin': jit });
  await expect(readProfiles(join(scratch, 'nested'))).rejects.toThrow(/no files; .*nested\/\*\/$/);
  const profile = await readProfiles(folderWith('nested', { 'b.bin': jit }));
  expect(profile.warnings).toMatchObject([{ code: 'subfolders' }]);
});

test('progress counts the bytes of all inputs', async () => {
  const paths = [shop, shop, jit, shop];
  const seen = [];
  await readProfiles(paths, { jobs: 2, onProgress: (progress) => seen.push(progress) });
  expect(seen.at(-1)).toEqual({ bytesRead: sizeOf(paths), totalBytes: sizeOf(paths) });
  await readProfiles([createReadStream(jit), jit], {
    onProgress: (progress) => seen.push(progress),
  });
  expect(seen.at(-1)).toEqual({ bytesRead: sizeOf([jit, jit]), totalBytes: undefined });
});

test('an abort rejects with its reason, and progress ends', async () => {
  const controller = new AbortController();
  const onProgress = jest.fn(() => controller.abort('enough'));
  const sources = [new PassThrough(), ...Array(50).fill(shop)];
  const options = { jobs: 2, signal: controller.signal, onProgress };
  await expect(readProfiles(sources, options)).rejects.toBe('enough');
  await setTimeout(50);
  expect(onProgress).toHaveBeenCalledTimes(1);
});

test("workers start whatever the program's own flags, and let it exit", () => {
  const program = `import { readProfiles } from 'ljprof';
    console.log((await readProfiles([new Blob(['main 1']).stream(), ...Array(12).fill(${JSON.stringify(shop)})], { jobs: 2 })).dumps.length);`;
  const args = ['--input-type=module', '-e', program];
  expect(spawnSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8' }).stdout).toBe('12\n');
});
