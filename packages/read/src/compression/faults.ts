import { LjprofError } from '@ljprof/base';

export type Compression = 'gzip' | 'zstd';

export function cutData(compression: Compression): LjprofError {
  return new LjprofError('cut', `the ${compression} data is cut short`);
}

export function damagedData(compression: Compression, reason: string): LjprofError {
  return new LjprofError('damaged', `the ${compression} data is damaged (${reason})`);
}

/** Whether an error only ends the data early, so that what came before it still counts. */
export function isFaultInData(error: unknown): error is LjprofError {
  return error instanceof LjprofError && ['cut', 'damaged', 'over-limit'].includes(error.code);
}
