import { windowName } from '../watch/window-names';
import { windowsDuring } from './windows-during';

const windowAt = (day, minute) => ({
  name: `p/${windowName('db-1', Date.UTC(2026, 0, day, 3, minute, 30), 60_000)}`,
});
const files = [10, 11, 12, 13, 20].map((minute) => windowAt(2, minute));

test('only the windows that a range touches are read', () => {
  expect(windowsDuring(files, ['03:12Z'], [])).toEqual(files.slice(1, 3));
  expect(windowsDuring(files, ['03:10Z', '03:19Z..03:25Z'], [])).toEqual([files[0], files[4]]);
});

test.each([[[]], [['50%..']], [['03:12Z..']], [['03:12Z', '..']]])(
  '%j needs them all',
  (ranges) => {
    expect(windowsDuring(files, ranges, [])).toEqual(files);
  },
);

test('a gap is an error, and not the day before', () => {
  expect(() => windowsDuring([windowAt(1, 17), ...files], ['03:17Z'], [])).toThrow(
    /no window was recorded between/,
  );
});
