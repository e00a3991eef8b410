import type { Metric, Profile } from './profile';

/** A metric by the name of each site that has some of it. */
export function sumsBySite(
  { frames, stacks, rows, values }: Profile,
  metric: Metric,
): Map<string, number> {
  const sums = new Map<string, number>();
  values[metric]?.forEach((value, row) => {
    if (value === 0) return;
    const { name } = frames[stacks.frame[rows.stack[row]]];
    sums.set(name, (sums.get(name) ?? 0) + value);
  });
  return sums;
}
