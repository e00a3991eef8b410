import { basename } from 'node:path';
import { LjprofError, type Warning } from '@ljprof/base';
import { formatLocalTime, periodOfRange } from '@ljprof/profile';
import { parseWindowName } from '../watch/window-names';

/**
 * Leaves out the files of `ljprof watch` that lie outside all of some ranges, by their names alone. That takes
 * ranges in times of day: any other kind counts from the start of all the files.
 */
export function windowsDuring<File extends { readonly name: string }>(
  files: readonly File[],
  ranges: readonly string[],
  warnings: Warning[],
): readonly File[] {
  const windows = files.map(({ name }) => parseWindowName(basename(name)));
  if (ranges.length === 0 || windows.length === 0 || windows.includes(undefined)) return files;
  const spans = windows.filter((window) => window !== undefined);
  const recorded = {
    from: spans.reduce((first, { start }) => Math.min(first, start), Infinity),
    to: spans.reduce((last, { end }) => Math.max(last, end), 0),
  };
  const isChosen = new Uint8Array(files.length);
  for (const range of new Set(ranges)) {
    const period = periodOfRange(range, recorded);
    if (!period) return files;
    const overlaps = spans.map(({ start, end }) => start < period.to && end > period.from);
    if (!overlaps.includes(true)) {
      const [from, to] = [period.from, period.to].map(formatLocalTime);
      throw new LjprofError('empty', `no window was recorded between ${from} and ${to}`);
    }
    overlaps.forEach((does, at) => (isChosen[at] ||= Number(does)));
    if (period.warning) warnings.push(period.warning);
  }
  return files.filter((_, at) => isChosen[at]);
}
