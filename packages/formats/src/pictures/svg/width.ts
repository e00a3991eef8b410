import { LjprofError, printable } from '@ljprof/base';

export const DEFAULT_WIDTH = 1400;
/** Beneath the least, the lists have no room for names. Browsers draw no image much wider than the most. */
const WIDTHS = { least: 300, most: 30_000 };

export function checkWidth(width: number): number {
  const { least, most } = WIDTHS;
  if (Number.isInteger(width) && width >= least && width <= most) return width;
  const message = `the width must be a whole number of pixels from ${least} to ${most}, not ${width}`;
  throw new LjprofError('bad-option', printable(message));
}
