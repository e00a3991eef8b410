// Files as people send them, and the library as a server uses it.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { gunzipSync, gzipSync } from 'node:zlib';
import { commandPath, output, run } from './support/command';
import { Encoder, MEMPROF } from './support/encoder';
import { dumpBytes, dumpPath, ROOT, scratchFolder, testData } from './support/files';
import { tarOf } from './support/tar';
import { describeWith } from './support/tools';

const { readProfile, readProfiles, topFunctions, writeProfile } = createRequire(__filename)(ROOT);
const cwd = scratchFolder();
const CPU = dumpBytes('luajit/cpu-jit');
const samplesOf = ({ values }) => values.samples.reduce((a, b) => a + b, 0);
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const bytesOf = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
let whole;
beforeAll(async () => (whole = samplesOf(await readProfile(CPU))));

test.each([
  ['a tar', () => tarOf({ 'a.bin': CPU, 'b.bin.gz': gzipSync(CPU) }), 2],
  ['a tgz', () => gzipSync(tarOf({ 'dumps/a.bin': CPU, 'dumps/._a.bin': 'macOS' })), 1],
  ['gzip of gzip', () => gzipSync(gzipSync(CPU)), 1],
  ['a dump and a newline', () => bytesOf(CPU, '\n'), 1],
  ['a dump and CRLF', () => bytesOf(CPU, '\r\n'), 1],
])('%s is read whole', async (_, bytes, dumps) => {
  const profile = await readProfile(bytes());
  expect([samplesOf(profile), codesOf(profile)]).toEqual([dumps * whole, []]);
});

test('a cut gzip does not cost the whole one after it', async () => {
  const packed = gzipSync(CPU);
  const cut = packed.subarray(0, packed.length - 300);
  const [alone, joined] = [await readProfile(cut), await readProfile(bytesOf(cut, packed))];
  expect(samplesOf(joined)).toBeGreaterThanOrEqual(samplesOf(alone) + whole - 2);
  expect(samplesOf(joined)).toBeLessThan(2 * whole);
});

test('damaged gzip loses no more through a pipe than from a file', () => {
  const bytes = readFileSync(dumpPath('tarantool/cpu-killed'));
  bytes.fill(0xff, bytes.length - 20_000, bytes.length - 19_000);
  writeFileSync(join(cwd, 'damaged.gz'), bytes);
  expect(output(['folded', '-'], { input: bytes })).toBe(output(['folded', 'damaged.gz'], { cwd }));
});

test.each([
  [
    'a log line',
    () => bytesOf('2026-01-01 main/103/app I> started\n', CPU),
    /after text, such as a line of a log/,
  ],
  [
    'megabytes of zeros',
    () => bytesOf(Buffer.alloc(3 << 20), CPU.subarray(-5000)),
    /zeros.*start\(\)/,
  ],
])('%s before a dump is named as the cause', (_, bytes, cause) =>
  expect(readProfile(bytes())).rejects.toThrow(cause),
);

test('a file with a Latin-1 name in a folder is read', async () => {
  mkdirSync(join(cwd, 'latin'));
  writeFileSync(bytesOf(cwd, '/latin/caf', [0xe9], '.bin'), CPU);
  expect(samplesOf(await readProfiles(join(cwd, 'latin')))).toBe(whole);
});

test.each([
  ['folded'],
  ['report', '--top', '500'],
  ['flamegraph', '-o', '-'],
  ['export', '--to', 'speedscope'],
])('%s fails if the last write to standard output runs out of room', (...args) => {
  const call = [...args, dumpPath('tarantool/cpu-shop')];
  const blocks = Math.floor((Buffer.byteLength(output(call)) - 1) / 1024);
  const limited = [
    '-c',
    `ulimit -f ${blocks}; exec "$@" > out`,
    'bash',
    process.execPath,
    commandPath(),
  ];
  const { status, stderr } = spawnSync('bash', [...limited, ...call], { cwd, encoding: 'utf8' });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/ulimit -f|too large/)]);
});

describeWith(['zstd'], 'zstd', () => {
  test('a long window is read to its end', async () => {
    const far = Buffer.concat([
      dumpBytes('tarantool/cpu-shop'),
      ...Array(16).fill(dumpBytes('tarantool/cpu-killed')),
      dumpBytes('tarantool/cpu-shop'),
    ]);
    expect(far.length).toBeGreaterThan(100 << 20);
    const packed = execFileSync('zstd', ['-1', '--long', '-c'], { input: far, maxBuffer: 1 << 28 });
    expect(output(['folded', '-'], { input: packed })).toBe(
      output(['folded', '-'], { input: far }),
    );
  });
});

describe('version 1 recordings', () => {
  const pathOf = (mode) => testData('recordings', `v1-${mode}.ljprof`);

  test('open with their names, times and verdicts', async () => {
    const [cpu, native] = [await readProfile(pathOf('cpu')), await readProfile(pathOf('native'))];
    expect([samplesOf(cpu), cpu.interval, cpu.duration]).toEqual([297, 10, 3010]);
    expect([samplesOf(native), native.interval]).toEqual([199, 10]);
    expect(topFunctions(cpu)[0].frame.name).toBe('score (two_handlers.lua:33)');
    expect(output(['leaks', pathOf('memory')])).toMatch(/suspect[^]*-- LEAK/);
  });

  test('keep their bytes and blocks', () => {
    expect(JSON.parse(output(['report', pathOf('memory'), '--json'])).totals).toMatchObject({
      alloc_space: 301154560,
      alloc_objects: 174409,
      inuse_space: 12841250,
      inuse_objects: 34398,
      peak_space: 17603062,
    });
  });

  test.each(['\r\n', '\r', '  \n\n'])(
    "the agent's samples may end their lines with %j",
    async (end) => {
      const text = execFileSync('tar', ['-xzOf', pathOf('cpu'), 'samples.txt'], {
        encoding: 'utf8',
      });
      const profile = await readProfile(Buffer.from(`\ufeff${text.replaceAll('\n', end)}`));
      expect([samplesOf(profile), codesOf(profile)]).toEqual([297, []]);
    },
  );

  test('a newer version is refused by name', () => {
    const archive = gunzipSync(readFileSync(pathOf('cpu')));
    archive.write('"version": 3', archive.indexOf('"version": 1'));
    const { status, stderr } = run(['report', '-'], { input: archive });
    expect([status, stderr]).toEqual([
      1,
      expect.stringContaining('version 3 of the .ljprof format'),
    ]);
  });

  test('-o never overwrites one', () => {
    writeFileSync(join(cwd, 'kept.ljprof'), readFileSync(pathOf('cpu')));
    expect(run(['folded', pathOf('native'), '-o', 'kept.ljprof'], { cwd }).status).toBe(2);
  });
});

describe('inside a server', () => {
  const stalled = () => new Writable({ highWaterMark: 1, write() {} });
  let profile;
  beforeAll(async () => (profile = await readProfile(dumpPath('tarantool/cpu-shop'))));

  test('a write settles when its stream closes', async () => {
    const stream = new Writable({
      highWaterMark: 1,
      write: () => setImmediate(() => stream.destroy()),
    });
    await expect(writeProfile(profile, stream, { format: 'folded' })).rejects.toMatchObject({
      code: 'write-failed',
    });
  });

  test('a signal ends a write that has stalled', async () => {
    const signal = AbortSignal.timeout(50);
    await expect(
      writeProfile(profile, stalled(), { format: 'folded', signal }),
    ).rejects.toMatchObject({ name: 'TimeoutError' });
  });

  test('a stream that fails while it waits for its turn is skipped', async () => {
    const failing = new Readable({ read() {} });
    const reading = readProfiles([Readable.from([CPU]), failing, Readable.from([CPU])]);
    failing.destroy(new Error('reset'));
    const sum = await reading;
    expect([samplesOf(sum), codesOf(sum)]).toEqual([2 * whole, ['skipped']]);
  });

  test('a signal that is already aborted leaves no descriptor open', async () => {
    const before = readdirSync('/proc/self/fd').length;
    for (let count = 0; count < 20; count++)
      await expect(
        readProfile(dumpPath('luajit/cpu-jit'), { signal: AbortSignal.abort() }),
      ).rejects.toMatchObject({ name: 'AbortError' });
    expect(readdirSync('/proc/self/fd').length).toBeLessThan(before + 10);
  });

  test('an abort cancels a web stream', async () => {
    const cancel = jest.fn();
    const stream = new ReadableStream({
      start: (controller) => controller.enqueue(CPU.subarray(0, 5000)),
      cancel,
    });
    await expect(readProfile(stream, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
    expect(cancel).toHaveBeenCalled();
  });
});

test('more names than the heap holds get a plain refusal', () => {
  const encoder = new Encoder(MEMPROF).open([]);
  for (let index = 0; index < 250_000; index++) {
    encoder.event({
      type: 'lua',
      address: 0x10000,
      chunk: `return ${index} + 0000000000000000000000`,
      line: 1,
    });
    encoder.event({ type: 'alloc', site: { lua: 0x10000, line: 1 }, address: 0x20000, size: 64 });
  }
  const env = { ...process.env, NODE_OPTIONS: '--max-old-space-size=64 --max-semi-space-size=2' };
  const { status, stderr } = run(['report', '-'], { input: encoder.close().take(), env });
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/too many distinct names.*max-old-space-size/),
  ]);
});
