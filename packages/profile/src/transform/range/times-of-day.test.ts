import { boundsOf, parseRange } from './range-text';
import { formatLocalTime } from './times-of-day';

const [MINUTE, HOUR] = [60_000, 3_600_000];
/** In local time, whatever the zone. */
const startTime = new Date(2026, 0, 10, 22, 0, 20).getTime();
const rulerOf = (hours) => ({ length: hours * HOUR, positionAt: (time) => time, startTime });
const shown = ({ from, to }) =>
  [from, to].map((at) => formatLocalTime(startTime + at).slice(8)).join(' to ');

test.each([
  ['03:12', '11 03:12:00 to 11 03:13:00'],
  [' 3:12:45 ', '11 03:12:45 to 11 03:12:46'],
  ['03:12..03:15:30', '11 03:12:00 to 11 03:15:30'],
  ['23:59..00:01', '10 23:59:00 to 11 00:01:00'],
  ['22:00', '10 22:00:20 to 10 22:01:00'],
  ['21:00..23:00', '10 22:00:20 to 10 23:00:00'],
  ['05:00..09:00', '11 05:00:00 to 11 06:00:20'],
  ['03:12..', '11 03:12:00 to 11 06:00:20'],
  ['..23:30', '10 22:00:20 to 10 23:30:00'],
  ['10s..23:30', '10 22:00:30 to 10 23:30:00'],
  ['2026-01-10 23:00..01:00', '10 23:00:00 to 11 01:00:00'],
  ['23:00..2026-01-11T01:00', '10 23:00:00 to 11 01:00:00'],
])('%s', (range, expected) => {
  const bounds = boundsOf(range, rulerOf(8));
  expect([shown(bounds), bounds.warning]).toEqual([expected, undefined]);
});

test.each(['03:12Z', '03:12 UTC', '06:12+03:00', '22:12-05:00', '2026-01-11T03:12Z'])(
  '%s has its own zone',
  (range) => {
    const ruler = { length: HOUR, startTime: Date.UTC(2026, 0, 11, 3) };
    expect(boundsOf(range, ruler)).toEqual({ from: 12 * MINUTE, to: 13 * MINUTE });
  },
);

test('of several days it takes the last, and says so', () => {
  const bounds = boundsOf('03:12', rulerOf(60));
  expect([shown(bounds), bounds.warning.message]).toEqual([
    '13 03:12:00 to 13 03:13:00',
    expect.stringContaining('on 3 days'),
  ]);
  expect(shown(boundsOf('2026-01-12 03:12', rulerOf(60)))).toBe('12 03:12:00 to 12 03:13:00');
});

test.each([
  [
    '12:00',
    rulerOf(8),
    /outside the recording, which is from 2026-01-10 22:00:20 to 2026-01-11 06:00:20/,
  ],
  ['12:00..', rulerOf(8), /outside the recording/],
  ['2026-01-11 03:00..2026-01-11 02:00', rulerOf(8), /ends before it starts/],
  ['03:12', { length: 100 }, /only a recording has/],
])('%s is refused', (range, ruler, message) =>
  expect(() => boundsOf(range, ruler)).toThrow(message),
);

test.each(['24:00', '03:60', '2026-02-30 03:12', '03:12+99:00'])('%s is no time', (range) => {
  expect(() => parseRange(range)).toThrow(/is not a range/);
});
