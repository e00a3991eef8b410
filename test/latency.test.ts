import { output } from './support/command';
import { testData } from './support/files';

const [WALL, STALLS] = ['wall', 'stalls'].map((name) =>
  testData('recordings', `v2-${name}.ljprof`),
);
const reportOf = (...args) => JSON.parse(output(['report', ...args, '--json']));
const sumOf = (folded) => folded.match(/ \d+$/gm).reduce((sum, count) => sum + Number(count), 0);

test('a stored recording of waits has its figures', () => {
  const { requests, still, stalls } = reportOf(WALL);
  expect(requests).toMatchObject([
    {
      name: '[call] checkout',
      milliseconds: 24_008,
      waits: [
        { name: 'channel:put', at: 'checkout (queue_at_lock.lua:12)', milliseconds: 21_031 },
        { name: 'fiber.sleep', at: 'ask_bank (queue_at_lock.lua:7)', milliseconds: 2977 },
      ],
    },
  ]);
  expect([still[0].count, still[0].stack, stalls]).toEqual([
    200,
    ['idle_worker (queue_at_lock.lua:19)', 'channel:get'],
    [],
  ]);
  expect(output(['report', WALL])).toMatch(
    /^\nRequests\n.*checkout.*\n.*running\n +87\.6% +channel:put .* lock:put\(true\)$/m,
  );
});

test('clock time is the default metric of such a recording, and has ranges', () => {
  const folded = (...args) => output(['folded', WALL, ...args]);
  expect(folded()).toContain('[call] checkout;checkout (queue_at_lock.lua:11);channel:put 21031\n');
  expect(folded()).not.toContain('idle_worker');
  expect(sumOf(folded('--range', '..1s')) + sumOf(folded('--range', '1s..'))).toBe(24_173);
  expect(reportOf(WALL, '--metric', 'samples')).toHaveProperty('vmstate');
});

test('an export with one track has all the time of fibers that waited side by side', () => {
  const [{ weights }] = JSON.parse(output(['export', WALL, '--to', 'speedscope'])).profiles;
  expect(weights.reduce((a, b) => a + b)).toBe(24_173);
});

test('a stored recording of stalls has its figures', () => {
  const { stalls } = reportOf(STALLS);
  expect(stalls.map(({ milliseconds, stack, ended }) => [milliseconds, stack[1], ended])).toEqual([
    [1104, 'stalls.report (stalls.lua:13)', true],
    [429, 'stalls.report (stalls.lua:13)', false],
    [384, 'stalls.tidy (stalls.lua:18)', true],
    [310, 'stalls.rebuild (stalls.lua:9)', true],
    [303, 'stalls.resolve (stalls.lua:25)', true],
  ]);
  expect(stalls[4]).toMatchObject({
    time: '2026-12-30T01:27:20.314Z',
    range: '4.564s..4.868s',
    fiber: 'lua',
  });
});

test('the flags that the report gives for a blocked stall select it', () => {
  const text = output(['report', STALLS], { env: { ...process.env, TZ: 'Etc/GMT-3' } });
  const [, flags] = /303 ms +from 2026-12-30 04:27:20\.314 +(--range \S+ --metric stall)/.exec(
    text,
  );
  const folded = output(['folded', STALLS, ...flags.split(' ')]);
  expect(folded).toMatch(/stalls\.resolve .*;\[blocked\] \d\d\d\n/);
  expect(Math.abs(sumOf(folded) - 303)).toBeLessThanOrEqual(1);
});
