import { execFileSync } from 'node:child_process';
import { createReadStream, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { constants, gunzipSync, gzipSync } from 'node:zlib';
import { LjprofError } from '@ljprof/base';
import { split, streamOf } from '../../../../test/support/arbitrary-dumps';
import { dumpBytes, dumpPath, scratchFolder, testData } from '../../../../test/support/files';
import { stackLines } from '../../../../test/support/text-profile';
import { describeWith } from '../../../../test/support/tools';
import { readEvents } from './read-events';
import { readProfile } from './read-profile';

const folder = scratchFolder();
const NAME = 'luajit/mem-2.10.0-beta2';
const plain = dumpBytes(NAME);
const gzip = readFileSync(dumpPath(NAME));
const zstd = readFileSync(testData('zstd', 'whole.bin.zst'));
const zstdFrames = readFileSync(testData('zstd', 'frames.bin.zst'));

const eventsIn = ({ dumps: [info] }) => info.allocations + info.reallocations + info.frees;
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
function fileOf(name, bytes) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

describe.each([
  ['plain', plain],
  ['gzip', gzip],
  [
    'gzip in two members',
    Buffer.concat([gzipSync(plain.subarray(0, 5000)), gzipSync(plain.subarray(5000))]),
  ],
  ['zstd', zstd],
  ['zstd in several frames', zstdFrames],
])('%s', (_, bytes) => {
  test.each([
    ['a path with a misleading name', () => fileOf('dump.txt.gz', bytes)],
    ['a URL', () => pathToFileURL(fileOf('url.bin', bytes))],
    ['bytes', () => new Uint8Array(bytes)],
    ['a Node stream', () => createReadStream(fileOf('stream.bin', bytes), { highWaterMark: 100 })],
    ['a web stream', () => Readable.toWeb(Readable.from([bytes]))],
    ['single bytes', () => streamOf(split(bytes, [1]))],
  ])('from %s', async (_, source) => {
    const profile = await readProfile(source());
    expect(profile.warnings).toEqual([]);
    expect(stackLines(profile)).toEqual([
      '[lua];warm.lua;[trace] warm.lua:5 55944',
      '[lua];warm.lua;warm.lua:5 12360',
    ]);
  });
});

describe('compressed input that is cut or damaged', () => {
  const outcome = (bytes) =>
    readProfile(bytes).then(eventsIn, (error) =>
      error instanceof LjprofError ? error.code : error,
    );

  test('gzip cut at any byte gives the events that zlib can recover', async () => {
    for (let cut = 2; cut < gzip.length; cut += cut < 40 || cut > gzip.length - 40 ? 1 : 7) {
      const recovered = gunzipSync(gzip.subarray(0, cut), { finishFlush: constants.Z_SYNC_FLUSH });
      expect(await outcome(gzip.subarray(0, cut))).toBe(
        recovered.length > 0 ? await outcome(recovered) : 'cut',
      );
    }
  });

  test('zstd cut at any byte gives the events of its whole blocks', async () => {
    const outcomes = [];
    for (let cut = 2; cut < zstdFrames.length; cut += 3)
      outcomes.push(await outcome(zstdFrames.subarray(0, cut)));
    const counts = outcomes.slice(outcomes.lastIndexOf('cut') + 1);
    expect(new Set(outcomes.filter((each) => typeof each !== 'number'))).toEqual(new Set(['cut']));
    expect(counts).toEqual(counts.toSorted((a, b) => a - b));
    expect(new Set(counts).size).toBeGreaterThan(1);
  });

  test.each([
    ['gzip', gzip],
    ['zstd', zstd],
  ])('%s without its last byte has every event, and a warning', async (_, bytes) => {
    const profile = await readProfile(bytes.subarray(0, -1));
    expect([eventsIn(profile), codesOf(profile)]).toEqual([1049, ['cut']]);
  });

  test('a wrong checksum is damage, and costs no event', async () => {
    const profile = await readProfile(Buffer.from(gzip).fill(0, gzip.length - 8, gzip.length - 4));
    expect([eventsIn(profile), codesOf(profile)]).toEqual([1049, ['damaged']]);
  });

  test('damage in the middle of gzip data keeps all that came before it', async () => {
    const start = gzipSync(plain.subarray(0, 9000), { finishFlush: constants.Z_SYNC_FLUSH });
    // 0xff opens a block of a type that does not exist.
    const profile = await readProfile(Buffer.concat([start, Buffer.alloc(100, 0xff)]));
    expect([eventsIn(profile), codesOf(profile)]).toEqual([
      await outcome(plain.subarray(0, 9000)),
      ['damaged', 'cut'],
    ]);
  });

  test('text after gzip data costs no event', async () => {
    const profile = await readProfile(
      fileOf('appended.gz', Buffer.concat([gzip, Buffer.from('a line from a log\n')])),
    );
    expect([eventsIn(profile), codesOf(profile)]).toEqual([1049, ['damaged']]);
  });

  test('a wrong zstd checksum is damage too', async () => {
    const profile = await readProfile(Buffer.from(zstd).fill(0, zstd.length - 4));
    expect([eventsIn(profile), codesOf(profile)]).toEqual([1049, ['damaged']]);
  });

  test('a zstd block that would copy for minutes is given up', async () => {
    await expect(
      readProfile(Buffer.from('28b52ffd20c84d000000ffffff5400023401', 'hex')),
    ).rejects.toMatchObject({ code: 'damaged' });
  });

  test('a zstd frame that asks for a huge window is refused', async () => {
    await expect(readProfile(Buffer.from('28b52ffd00a0010000', 'hex'))).rejects.toMatchObject({
      code: 'over-limit',
    });
  });
});

describeWith(['zstd'], "the zstd command's output", () => {
  test.each(['-1', '-19', '--long=24'])('%s', async (level) => {
    const bytes = dumpBytes('tarantool/cpu-shop');
    const profile = await readProfile(
      execFileSync('zstd', ['-q', level], { input: bytes, maxBuffer: 1 << 24 }),
    );
    expect(profile.dumps[0]).toMatchObject({ samples: 2479, bytes: bytes.length, complete: true });
  });
});

test('dumps joined by cat are added up, each with its own heap', async () => {
  const { dumps, warnings } = await readProfile(
    Buffer.concat([plain, plain, dumpBytes('luajit/mem-reload')]),
  );
  expect(dumps).toMatchObject([
    { recordings: 3, complete: true, allocations: 3565, liveBytes: 2 * 64200 + 1008 },
  ]);
  expect(codesOf({ warnings })).toEqual(['inconclusive']);
});

test('a dump of the other kind in the same file is named, and left out', async () => {
  const profile = await readProfile(Buffer.concat([plain, dumpBytes('luajit/cpu-jit')]));
  expect(eventsIn(profile)).toBe(1049);
  expect(profile.warnings).toMatchObject([
    { offset: plain.length, message: expect.stringMatching(/sysprof dump is joined to a memprof/) },
  ]);
});

test('under strict, a cut is an error that has its offset', async () => {
  await expect(readProfile(plain.subarray(0, 9000), { strict: true })).rejects.toMatchObject({
    name: 'LjprofError',
    code: 'cut',
    offset: 9000,
  });
});

test('a source that is no source, or that fails, is a typed error', async () => {
  const cause = new Error('connection reset');
  const failing = new Readable({ read: () => failing.destroy(cause) });
  await expect(readProfile(failing)).rejects.toMatchObject({ code: 'read-failed', cause });
  await expect(readProfile(join(folder, 'none'))).rejects.toMatchObject({ code: 'not-found' });
  await expect(readProfile(folder)).rejects.toThrow(/this is a folder/);
  await expect(readProfile(42)).rejects.toMatchObject({ code: 'bad-option' });
  await expect(readProfile(Readable.from(['text']))).rejects.toMatchObject({ code: 'bad-option' });
});

test("progress ends at the file's size", async () => {
  const seen = [];
  await readProfile(dumpPath('tarantool/mem-shop'), {
    onProgress: (progress) => seen.push(progress),
  });
  const totalBytes = readFileSync(dumpPath('tarantool/mem-shop')).length;
  expect(seen.length).toBeGreaterThan(1);
  expect(seen.at(-1)).toEqual({ bytesRead: totalBytes, totalBytes });
});

test('a signal stops a read that is under way, or that waits on a silent stream', async () => {
  const reason = new Error('enough');
  const busy = new AbortController();
  const options = { signal: busy.signal, onProgress: () => busy.abort(reason) };
  await expect(readProfile(dumpPath('tarantool/mem-leak'), options)).rejects.toBe(reason);

  const waiting = new AbortController();
  const silent = new PassThrough();
  silent.write(plain.subarray(0, 100));
  const reading = readProfile(silent, { signal: waiting.signal });
  setImmediate(() => waiting.abort(reason));
  await expect(reading).rejects.toBe(reason);
  expect(silent.destroyed).toBe(true);
});

test('events are read no faster than they are taken, and leaving early closes the source', async () => {
  const chunks = split(dumpBytes('luajit/mem-reload'), [1000]);
  let given = 0;
  let isClosed = false;
  async function* source() {
    try {
      while (given < chunks.length) yield chunks[given++];
    } finally {
      isClosed = true;
    }
  }
  for await (const { offset } of readEvents(source())) {
    expect(given * 1000).toBeLessThan(offset + 2000);
    break;
  }
  await new Promise(setImmediate);
  expect([isClosed, given < chunks.length]).toEqual([true, true]);
});

test('the events of a cut dump end with a warning', async () => {
  const seen = [];
  for await (const { type } of readEvents(plain.subarray(0, -1), {
    onWarning: ({ code }) => seen.push(code),
  }))
    seen.push(type);
  expect([seen.length, seen.at(-1)]).toEqual([1050, 'cut']);
});
