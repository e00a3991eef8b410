import { LjprofError, printable } from '@ljprof/base';
import type { Profile } from '@ljprof/profile';
import type { WriterOptions } from '../writer';

/** What the profiler itself uses, unless it is told otherwise. */
const DEFAULT_INTERVAL = 10;
/** From a microsecond, Chrome's unit, to an hour. */
const INTERVAL_RANGE = [0.001, 3_600_000];

/** In milliseconds. */
export function intervalOf(profile: Profile, options: WriterOptions): number {
  const interval = options.interval ?? profile.interval ?? DEFAULT_INTERVAL;
  const [least, most] = INTERVAL_RANGE;
  if (interval >= least && interval <= most) return interval;
  const message = `the interval must be from ${least} to ${most} milliseconds, not ${interval}`;
  throw new LjprofError('bad-option', printable(message));
}

/** Says that a CPU profile's times rest on a guess, if they do. */
export function assumptionsOf(profile: Profile, options: WriterOptions): string[] {
  const isAssumed = profile.values.samples && (options.interval ?? profile.interval) === undefined;
  return isAssumed ? [`at an assumed ${DEFAULT_INTERVAL} ms a sample`] : [];
}
