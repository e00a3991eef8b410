import { inputsOf, type Profile, totalOf } from '@ljprof/profile';

export interface ThreadRow {
  /** `main`, or the name that the kernel has for another thread. */
  readonly name: string;
  /** In milliseconds. */
  readonly cpu: number;
  /** The share of the recording's time for which it ran, from 0 to 1. Threads of one name are added up. */
  readonly busy: number;
}

/** These filters drop samples, so that the rest no longer tell the main thread's CPU. */
const DROPPING_FILTERS = ['focus', 'ignore', 'state', 'range'];

/** The main thread, and then the others, busiest first. Only the sampler tells threads apart. */
export function threadsOf(profile: Profile): ThreadRow[] | undefined {
  const { interval, filters = [] } = profile;
  const inputs = inputsOf(profile);
  const duration = inputs.reduce((sum, input) => sum + (input.duration ?? NaN), 0);
  const isKnown = duration > 0 && inputs.every(({ engine }) => engine === 'sampler');
  if (!isKnown || !interval || filters.some(({ option }) => DROPPING_FILTERS.includes(option)))
    return undefined;
  const others = new Map<string, number>();
  for (const { name, cpu } of inputs.flatMap(({ threads }) => threads ?? []))
    others.set(name, (others.get(name) ?? 0) + cpu);
  const main = Math.min(totalOf(profile, 'samples') * interval, duration);
  return [['main', main] as const, ...[...others].sort((a, b) => b[1] - a[1])].map(
    ([name, cpu]) => ({ name, cpu, busy: cpu / duration }),
  );
}
