import {
  chmodSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { scratchFolder } from '../../../../test/support/files';
import { textProfile } from '../../../../test/support/text-profile';
import { writeToFile } from './to-file';
import { formatProfile, writeProfile } from './write-profile';

const scratch = scratchFolder();
const profile = textProfile('main;work 12');
const FOLDED = { format: 'folded' };

function oldFile() {
  const folder = mkdtempSync(join(scratch, 'case-'));
  writeFileSync(join(folder, 'out'), 'old');
  return { folder, path: join(folder, 'out') };
}

test('a stream is written and left open', async () => {
  const stream = new PassThrough();
  await writeProfile(profile, stream, FOLDED);
  expect(await text(stream.end('more'))).toBe('main;work 12\nmore');
  expect(await text(formatProfile(profile, FOLDED))).toBe('main;work 12\n');
});

test("a stream's failure is a typed error", async () => {
  const broken = new Writable({ write: (chunk, encoding, done) => done(new Error('no room')) });
  await expect(writeProfile(profile, broken, FOLDED)).rejects.toMatchObject({
    code: 'write-failed',
  });
});

test('a file is replaced through its link, and keeps its mode', async () => {
  const { folder, path } = oldFile();
  chmodSync(path, 0o600);
  symlinkSync('out', join(folder, 'link'));
  await writeProfile(profile, join(folder, 'link'), FOLDED);
  expect(readFileSync(path, 'utf8')).toBe('main;work 12\n');
  expect([statSync(path).mode & 0o777, lstatSync(join(folder, 'link')).isSymbolicLink()]).toEqual([
    0o600,
    true,
  ]);
});

test.each([
  ['fails', () => Promise.reject(new Error('stop'))],
  ['is aborted', (controller) => controller.abort(new Error('stop'))],
])('a write that %s half way leaves the old file, and nothing else', async (_, interrupt) => {
  const { folder, path } = oldFile();
  const controller = new AbortController();
  async function* pieces() {
    yield 'half';
    await interrupt(controller);
  }
  await expect(writeToFile(pieces(), path, controller.signal)).rejects.toThrow('stop');
  expect([readdirSync(folder), readFileSync(path, 'utf8')]).toEqual([['out'], 'old']);
});

test.each([{ format: 'bmp' }, { format: 'toString' }, { format: 'folded', metric: 'alloc_space' }])(
  '%j is refused',
  async (options) => {
    await expect(writeProfile(profile, oldFile().path, options)).rejects.toMatchObject({
      code: 'bad-option',
    });
  },
);

test.each(['folded', 'svg', 'speedscope', 'firefox', 'chrome'])(
  '%s gives way to other work while it prepares',
  async (format) => {
    // Every step then seems long.
    let now = 0;
    const clock = jest.spyOn(Date, 'now').mockImplementation(() => (now += 1000));
    const timers = jest.spyOn(globalThis, 'setTimeout');
    const { value } = await formatProfile(profile, { format }).next();
    const turns = timers.mock.calls.length;
    [clock, timers].forEach((spy) => spy.mockRestore());
    expect(turns).toBeGreaterThan(2);
    expect(value.length).toBeGreaterThan(0);
  },
);
