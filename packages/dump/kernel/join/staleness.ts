// A fiber yields from a C function, and the VM goes on pointing at its Lua stack while the event
// loop or another fiber runs. Such a stack is stale: the host stack shows that it is not running.
import { Alignment, Fit } from './alignment';
import { Role } from './roles';
import { Runs } from './runs';
import { Sample } from './sample';

/** The number of outermost runs that are stale; all of them, if the whole stack is. */
export function countStaleRuns(): i32 {
  const innermost = Runs.runCount - 1;
  if (Runs.endsInC(innermost) && !isInnermostRunning()) return Runs.runCount;

  for (let run = min(Alignment.firstCut, innermost) - 1; run >= Alignment.firstMatched; run--) {
    if (!Runs.endsInC(run)) continue;
    // Tarantool runs helpers, each a lone C frame, on top of the yielded main fiber's stack.
    const isUnderHelper = Runs.last[run + 1] === Runs.last[run] + 1 && Runs.endsInC(run + 1);
    const fit = Alignment.fitOf[run];
    if (fit === Fit.Wrong || (fit === Fit.TailCall && isUnderHelper)) return run + 1;
  }
  return Sample.isRooted ? Alignment.firstMatched : 0;
}

function isInnermostRunning(): bool {
  const firstMatched = Alignment.firstMatched;
  const firstCut = Alignment.firstCut;
  const fitOf = Alignment.fitOf;
  const innermost = Runs.runCount - 1;
  const isCut = firstCut <= innermost;
  if (!isCut && firstMatched <= innermost && fitOf[innermost] === Fit.Certain) return true;

  // Without direct proof, all the rest must agree.
  if (firstCut < innermost || (firstMatched > 0 && (Sample.isRooted || firstMatched >= firstCut)))
    return false;
  for (let run = firstMatched; run < firstCut; run++) {
    if (fitOf[run] === Fit.Wrong) return false;
  }
  if (isCut) return innermost > 0 ? fitOf[innermost - 1] === Fit.Certain : isEnteringVm();
  if (innermost > 0 || fitOf[innermost] !== Fit.TailCall) return true;
  // A lone run that names another function is a tail call only if it can be the whole Lua stack.
  const entry = Alignment.entryOf[innermost];
  return entry === 0 || Sample.role(Runs.entry[entry - 1]) === Role.Resumes;
}

function isEnteringVm(): bool {
  const role = Sample.role(Sample.hostDepth - 1);
  return role === Role.EntersVm || role === Role.Resumes;
}
