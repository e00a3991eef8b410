import { LjprofError, printable } from '@ljprof/base';
import type { WriterOptions } from '../writer';

/** What the profiler itself uses, unless it is told otherwise. */
const DEFAULT_INTERVAL = 10;
/** From a microsecond, Chrome's unit, to an hour. */
const INTERVAL_RANGE = [0.001, 3_600_000];

/** In milliseconds. */
export function intervalOf({ interval = DEFAULT_INTERVAL }: WriterOptions): number {
  const [least, most] = INTERVAL_RANGE;
  if (interval >= least && interval <= most) return interval;
  const message = `the interval must be from ${least} to ${most} milliseconds, not ${interval}`;
  throw new LjprofError('bad-option', printable(message));
}
