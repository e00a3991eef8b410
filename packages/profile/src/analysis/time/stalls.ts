import { inputsOf } from '../../model/inputs';
import { groupBy } from '../../model/lists';
import type { Profile } from '../../model/profile';
import type { Stall } from '../../model/provenance';
import { formatRange } from '../../transform/range/range-text';

export interface PlacedStall extends Stall {
  /** Where several were recorded. */
  readonly instance?: string;
  /** Its ends on the profile's clock, as far as it lies within the recording. */
  readonly from: number;
  readonly to: number;
  /** As the `range` option takes it. */
  readonly range: string;
}

/** Whether a profile has a recording in which stalls would have been found. */
export function seesStalls(profile: Profile): boolean {
  return inputsOf(profile).some(({ stalls }) => stalls);
}

/**
 * A stall that outlasts a window of `ljprof watch` is in the next one too, and is longer there. It takes its stack from
 * the window that saw most of it, since the last may have no sample of it at all.
 */
function joinParts(longestFirst: readonly PlacedStall[]): PlacedStall[] {
  const groups = groupBy(longestFirst, ({ instance, start }) => `${instance} ${start.toFixed(1)}`);
  return Array.from(groups.values(), (parts) => {
    const seen = parts.map(({ start, end }, at) => end - (parts[at + 1]?.end ?? start));
    const { end, hasEnded, from, to, range } = parts[0];
    return { ...parts[seen.indexOf(Math.max(...seen))], end, hasEnded, from, to, range };
  });
}

/** The longest first, of those that the profile's range touches. Other filters play no part. */
export function longestStalls(profile: Profile): PlacedStall[] {
  const { order, startTime } = profile;
  if (order?.axis !== 'clock' || startTime === undefined) return [];
  const inputs = inputsOf(profile);
  const all = inputs
    .flatMap(({ stalls = [], instance }) =>
      stalls.flatMap((stall) => {
        const [from, to] = [Math.max(0, stall.start - startTime), stall.end - startTime];
        if (to <= order.from || from >= order.to) return [];
        const range = formatRange(order, Math.floor(from), Math.min(to + 1, order.length));
        return { ...stall, ...(inputs.length > 1 && { instance }), from, to, range };
      }),
    )
    .sort((a, b) => b.end - b.start - (a.end - a.start));
  return joinParts(all);
}

const OFF_CPU = ['[blocked]', '[stopped]', '[waiting for a core]'];

/** Whether the thread mostly did not run, so that the metric `samples` has little of the stall. */
export function isOffCpu({ stack }: Pick<Stall, 'stack'>): boolean {
  return OFF_CPU.includes(stack.at(-1)?.name ?? '');
}
