import type { VmState } from '@ljprof/base';
import type { DumpInfo, SysprofInfo } from './dump-info';

const NOT_ADDED = new Set(['symtabVersion', 'streamVersion']);

export function addStates(counts: readonly SysprofInfo['vmstate'][]): SysprofInfo['vmstate'] {
  const sums = new Map<VmState, number>();
  for (const [state, count] of counts.flatMap(
    (each) => Object.entries(each) as [VmState, number][],
  )) {
    sums.set(state, (sums.get(state) ?? 0) + count);
  }
  return Object.fromEntries([...sums].sort((a, b) => b[1] - a[1]));
}

/** The totals of several dumps of one kind, under the name and versions of the first. */
export function addDumpInfo(dumps: readonly DumpInfo[]): DumpInfo {
  const sums = Object.entries(dumps[0]).map(([key, first]) => {
    const all = dumps.map((dump) => dump[key as keyof DumpInfo] as unknown);
    if (key === 'vmstate') return [key, addStates(all as SysprofInfo['vmstate'][])];
    if (key === 'complete') return [key, all.every(Boolean)];
    if (typeof first !== 'number' || NOT_ADDED.has(key)) return [key, first];
    return [key, (all as number[]).reduce((sum, value) => sum + value)];
  });
  return Object.fromEntries(sums);
}
