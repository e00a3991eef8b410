import { inputsOf } from '../../model/inputs';
import type { Profile } from '../../model/profile';
import { formatRange } from '../../transform/range/range-text';

/** A stretch for which one fiber held the thread, so that the server did nothing else. */
export interface LongTurn {
  readonly fiber: string;
  /** Where several were recorded. */
  readonly instance?: string;
  /** From its first sample to its last, in milliseconds; the turn itself was a little longer. */
  readonly duration: number;
  /** As the `range` option takes it. */
  readonly range: string;
}

/** A server that is merely busy has many turns that span two samples. */
const FEWEST_SAMPLES = 3;

/** The longest first, of those that the profile's range touches. Other filters play no part. */
export function longestTurns(profile: Profile): LongTurn[] {
  const { order, startTime } = profile;
  if (order?.axis !== 'clock' || startTime === undefined) return [];
  const inputs = inputsOf(profile);
  return inputs
    .flatMap(({ turns = [], instance }) =>
      turns.flatMap(({ fiber, start, end, samples }) => {
        const [from, to] = [start - startTime, end - startTime];
        if (samples < FEWEST_SAMPLES || to < order.from || from >= order.to) return [];
        const range = formatRange(order, from, to + 1);
        return { fiber, ...(inputs.length > 1 && { instance }), duration: to - from, range };
      }),
    )
    .sort((a, b) => b.duration - a.duration);
}
