// The commands, on a stored heap snapshot.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { output, run } from './support/command';
import { testData } from './support/files';

const SNAPSHOT = testData('recordings', 'v2-heap.ljprof');
const APP = "package.loaded['shapes.app']";
const reportOf = (args, options) =>
  JSON.parse(output(['report', ...args, '--json', '--top', '20'], options));
const stream = () => execFileSync('tar', ['-xzOf', SNAPSHOT, 'heap.bin']);

test('a stored snapshot keeps its figures', () => {
  const report = reportOf([SNAPSHOT]);
  expect(report).toMatchObject({ kind: 'heap', complete: true, total: 3637707, objects: 39_927 });
  // Without GC64, 2,000 arrays of three numbers take 64 bytes each, and their list 32 and 2,049 slots.
  const arrays = { bytes: 2000 * 64 + 32 + 2049 * 8, objects: 2001 };
  expect(report.holders).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ path: `${APP}.proxy[metatable].rows`, ...arrays }),
      expect.objectContaining({
        path: `shared by ${APP}.reader.catalog and ${APP}.writer.catalog`,
        ...arrays,
      }),
      expect.objectContaining({
        path: 'fibers in serve: local body',
        objects: 3,
        at: 'shapes.lua:8',
      }),
    ]),
  );
  expect(report.tupleHolders).toMatchObject([{ path: 'audit', tupleBytes: 100 * 3005 }]);
  expect(report.threads[0]).toEqual({ kind: 'fiber', place: 'in serve (shapes.lua:8)', count: 3 });
  expect(output([SNAPSHOT])).toContain('293 KiB of tuples are pinned by audit');
});

test('a filter chooses holders, and a sum adds them', () => {
  const [queue] = reportOf([SNAPSHOT, '--focus', 'queue']).holders;
  expect(queue.path).toBe(`${APP}.queue`);
  const { holders } = reportOf([SNAPSHOT, '-'], { input: stream() });
  expect(holders.find(({ path }) => path === queue.path)).toEqual({
    ...queue,
    bytes: 2 * queue.bytes,
    objects: 2 * queue.objects,
    holds: undefined,
  });
});

test.each([
  ['archive', () => readFileSync(SNAPSHOT)],
  ['stream', stream],
])('a cut %s gives what it has, and cannot pass a gate', (_, bytesOf) => {
  const input = bytesOf().subarray(0, bytesOf().length >> 1);
  const { stdout, stderr } = run(['report', '-', '--json'], { input });
  expect(JSON.parse(stdout)).toMatchObject({ complete: false, total: expect.closeTo(2e6, -6.5) });
  expect(stderr).toContain('every amount is a lower bound');
  expect(run(['diff', SNAPSHOT, '-', '--fail-above', '1GiB'], { input }).status).toBe(1);
});

test.each([
  [['leaks', SNAPSHOT], 1, '`ljprof diff` of two'],
  [['record', '--heap', '--', 'luajit'], 2, "needs the server's address"],
  [['record', 'app.control', '--heap', '--memory'], 2, 'cannot be recorded at once'],
  [
    ['diff', SNAPSHOT, SNAPSHOT, '--metric', 'retained_objects', '--fail-above', '1MiB'],
    2,
    'amounts of bytes',
  ],
])('%j is refused', (args, status, message) => {
  expect(run(args)).toMatchObject({ status, stderr: expect.stringContaining(message) });
});
