import { LuaFrameKind } from '../../decode/sysprof/sample';
import { type Alignment, Fit } from './alignment';
import { Role } from './host-roles';
import type { ResolvedSample } from './resolved-sample';
import type { Runs } from './runs';

// A fiber yields from a C function, and the VM goes on pointing at its Lua stack while the event
// loop or another fiber runs. Such a stack is stale: the host stack shows that it is not running.

/** The number of outermost runs that are stale; all of them, if the whole stack is. */
export function countStaleRuns(sample: ResolvedSample, runs: Runs, alignment: Alignment): number {
  const endsInC = sample.luaKind[sample.luaDepth - 1] === LuaFrameKind.C;
  if (endsInC && !isInnermostRunning(sample, runs, alignment)) return runs.runCount;

  const { firstMatched, firstCut, fitOf } = alignment;
  for (let run = Math.min(firstCut, runs.runCount - 1) - 1; run >= firstMatched; run--) {
    if (sample.luaKind[runs.last[run]] !== LuaFrameKind.C) continue;
    // Tarantool runs helpers, each a lone C frame, on top of the yielded main fiber's stack.
    const isUnderHelper =
      runs.last[run + 1] === runs.last[run] + 1 &&
      sample.luaKind[runs.last[run + 1]] === LuaFrameKind.C;
    if (fitOf[run] === Fit.Wrong || (fitOf[run] === Fit.TailCall && isUnderHelper)) return run + 1;
  }
  return sample.isRooted ? firstMatched : 0;
}

function isInnermostRunning(sample: ResolvedSample, runs: Runs, alignment: Alignment): boolean {
  const { firstMatched, firstCut, fitOf, entryOf } = alignment;
  const innermost = runs.runCount - 1;
  const isCut = firstCut <= innermost;
  if (!isCut && firstMatched <= innermost && fitOf[innermost] === Fit.Certain) return true;

  // Without direct proof, all the rest must agree.
  if (firstCut < innermost || (firstMatched > 0 && (sample.isRooted || firstMatched >= firstCut)))
    return false;
  for (let run = firstMatched; run < firstCut; run++) {
    if (fitOf[run] === Fit.Wrong) return false;
  }
  if (isCut) return innermost > 0 ? fitOf[innermost - 1] === Fit.Certain : isEnteringVm(sample);
  if (innermost > 0 || fitOf[innermost] !== Fit.TailCall) return true;
  // A lone run that names another function is a tail call only if it can be the whole Lua stack.
  const entry = entryOf[innermost];
  return entry === 0 || sample.hostRole[runs.entry[entry - 1]] === Role.Resumes;
}

function isEnteringVm({ hostRole, hostDepth }: ResolvedSample): boolean {
  const role = hostRole[hostDepth - 1];
  return role === Role.EntersVm || role === Role.Resumes;
}
