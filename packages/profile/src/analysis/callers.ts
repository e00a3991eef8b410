import type { Callers, Profile } from '../model/profile';

/** The samples whose Lua callers are known in that way. */
export function samplesWithCallers({ rows, values }: Profile, callers: Callers): number {
  if (!rows.callers && callers !== 'recorded') return 0;
  const sumOf = (sum: number, value: number, row: number): number =>
    (rows.callers?.[row] ?? 'recorded') === callers ? sum + value : sum;
  return values.samples?.reduce(sumOf, 0) ?? 0;
}
