import { formatBytes, formatPlural } from '@ljprof/base';
import type { Order, Profile } from '@ljprof/profile';

/** What a position in a profile's order counts, for a caption. */
export function axisName({ axis }: Order, { interval }: Pick<Profile, 'interval'>): string {
  if (axis === 'samples') return interval === undefined ? 'samples taken' : 'CPU time';
  return axis === 'clock' ? 'clock time' : 'bytes allocated';
}

/** The length of the slices within which order is not known. */
export function resolutionText({ axis, resolution }: Order): string {
  if (axis === 'samples') return formatPlural(resolution, 'sample');
  return axis === 'clock' ? `${resolution} ms` : formatBytes(resolution);
}

/** A position as `--range` takes it: a time where that is known, and otherwise a percentage. */
export function positionText({ order, interval }: Profile, position: number): string {
  const step = order?.axis === 'clock' ? 1 : order?.axis === 'samples' ? interval : undefined;
  if (step !== undefined) return `${+((position * step) / 1000).toFixed(2)}s`;
  return `${+((100 * position) / (order?.length || 1)).toFixed(1)}%`;
}
