import { formatBytes, formatShare } from '@ljprof/base';
import { isComplete, type Profile, type SnapshotInfo } from '@ljprof/profile';

/** How much of the process a heap snapshot accounts for. */
export function coverageText(
  { luaHeap, reached = 0, resident, arenas }: Partial<SnapshotInfo>,
  profile: Profile,
): string {
  if (luaHeap === undefined) return '';
  const hasMoved = profile.warnings.some(({ code }) => code === 'unsettled-tables');
  const rest =
    isComplete(profile) && !hasMoved
      ? 'The rest is mostly garbage that the collector has not freed yet.'
      : 'The rest is garbage, or was not walked.';
  const heap =
    reached < luaHeap
      ? `The Lua heap was ${formatBytes(luaHeap)}, of which the walk reached ${formatShare(reached, luaHeap)}. ${reached < 0.95 * luaHeap ? rest : ''}`
      : `The Lua heap was ${formatBytes(luaHeap)} when the walk began.`;
  if (resident === undefined) return heap.trim();
  const other = formatBytes(Math.max(0, resident - luaHeap));
  const inArenas =
    arenas === undefined
      ? ''
      : ` Tarantool's arenas, with tuples, indexes and the stacks of fibers, had given out ${formatBytes(arenas)}.`;
  return `${heap.trim()} The process had ${formatBytes(resident)} resident, ${other} more than its Lua heap.${inArenas}`;
}
