import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { output, run } from '../support/command';
import { dumpPath, RECORDINGS, ROOT, scratchFolder, testData } from '../support/files';

// eslint-disable-next-line @typescript-eslint/no-require-imports
const { diffProfiles, formatProfile, readProfile } = require(ROOT);
const scratch = scratchFolder();

async function fold(profile) {
  const chunks = [];
  for await (const chunk of formatProfile(profile, { format: 'folded' })) {
    chunks.push(Buffer.from(chunk));
  }
  return Buffer.concat(chunks);
}

async function expectRoundTrip(name, options) {
  const dump = await readProfile(dumpPath(name), { heapAnalysis: false, ...options });
  const text = await fold(dump);
  const again = await readProfile(text, options);
  expect(again.kind).toBe(dump.kind);
  expect(again.warnings.filter(({ code }) => code !== 'assumed-metric')).toEqual([]);
  expect((await fold(again)).toString()).toBe(text.toString());
  const changed = diffProfiles(dump, again).changes.filter(
    (change) => change.before !== change.after || change.totalBefore !== change.totalAfter,
  );
  // Alone in its stack, this is either a sample with no frames or one unnamed C function.
  expect(changed.filter(({ name }) => name !== '[unknown]')).toEqual([]);
}

test.each(RECORDINGS.filter((name) => name !== 'luajit/cpu-empty'))(
  '%s reads back from its folded text, with the kind of every frame',
  (name) => expectRoundTrip(name, {}),
);

test.each(['tarantool/cpu-shop', 'tarantool/mem-shop'])(
  'and so does %s, named from source',
  (name) => expectRoundTrip(name, { sourceRoots: [testData('workloads/tarantool')] }),
);

test('plain CPU text can be named from source later', async () => {
  const options = { sourceRoots: [testData('workloads/tarantool')] };
  const profile = await readProfile(Buffer.from('main;shop/pricing.lua:6 3\n'), options);
  expect((await fold(profile)).toString()).toBe('main;M.risk_score (shop/pricing.lua:6) 3\n');
});

test("the stock parser's output gets our names", () => {
  const lines = output(['folded', testData('luajit/cpu-sandwich.stock.txt')]).split('\n');
  expect(lines.filter((line) => /0x|lj_BC_|@|_ZN/.test(line))).toEqual([]);
  expect(lines.at(-2)).toMatch(
    /;sandwich\.lua:15;native_checksum;ledger::Tree<9>::walk;ledger::Tree<8>::walk 763$/,
  );
});

test('compressed text on standard input merges with a dump', () => {
  const dump = dumpPath('luajit/cpu-jit');
  const input = gzipSync(output(['folded', dump]));
  expect(output(['folded', '-', dump], { input })).toBe(output(['folded', dump, dump]));
});

test('a bad line is a warning, or under --strict an error', () => {
  const path = join(scratch, 'edited.txt');
  writeFileSync(path, 'a;b 1\noops\na;c 2\n');
  expect(run(['folded', path])).toMatchObject({ status: 0, stdout: 'a;b 1\na;c 2\n' });
  const { status, stderr } = run(['folded', path, '--strict']);
  expect([status, stderr]).toEqual([1, expect.stringContaining('edited.txt: line 2 is not')]);
});

test.each(['workloads/luajit/leak.lua', 'luajit/cpu-jit.expected.json'])(
  '%s is still not a dump',
  (file) => expect(readProfile(testData(file))).rejects.toThrow('this is text, not a dump'),
);

test("the stock memprof parser's text is named as such", () =>
  expect(readProfile(testData('luajit/mem-leak.stock.txt'))).rejects.toThrow(
    "the stock memprof parser's text",
  ));
