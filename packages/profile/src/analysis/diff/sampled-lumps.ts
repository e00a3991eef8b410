// Chance works on observations, and one of them may count for much: a sample for many ticks where the sampler was
// late, and a wait for all the time that it lasts.

import { ticksALook } from '../../model/columns';
import type { Frame, Profile } from '../../model/profile';

/** The lengths of waits vary about as much as their mean, so a typical millisecond lies in one of twice that. */
const WAIT_SPREAD = 2;

/** For each function, the amount of the observation that a typical unit of its self lies in. */
export function sampledLumps(
  sides: readonly Profile[],
  metric: 'samples' | 'wall',
): (frame: Frame) => number {
  const keyOf = ({ kind, name }: Frame): string => `${kind} ${name}`;
  const sums = new Map<string, { amount: number; other: number }>();
  for (const { rows, values, frames, stacks } of sides) {
    const column = metric === 'samples' ? rows.squaredTicks : rows.observations;
    values[metric]?.forEach((amount, row) => {
      const key = keyOf(frames[stacks.frame[rows.stack[row]]]);
      const sum = sums.get(key) ?? { amount: 0, other: 0 };
      sums.set(key, { amount: sum.amount + amount, other: sum.other + (column?.[row] ?? 0) });
    });
  }
  return (frame) => {
    const { amount = 0, other = 0 } = sums.get(keyOf(frame)) ?? {};
    if (amount === 0) return 1;
    return metric === 'samples'
      ? ticksALook(amount, other)
      : Math.min(amount, (WAIT_SPREAD * amount) / other);
  };
}
