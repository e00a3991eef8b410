import { BUILTIN_FRAME, C_FRAME } from '../shared/samples';
import { Alignment } from './alignment';
import { GrowingColumn } from './column';
import { isEntry, Role } from './roles';
import { Runs } from './runs';
import { Sample } from './sample';
import { countStaleRuns } from './staleness';

/** The place of Lua frames that ran under host frames which the profiler did not keep. */
export const BEFORE_HOST_STACK = -1;
const MOST_MISSES = 8;

/** Works out which host frame ran each frame of a sample's Lua stack. */
export class Placement {
  /** The Lua frames before this one are stale. */
  static firstLive: i32 = 0;
  /** For each other Lua frame, its entry's index in the host stack; the host depth if it is cut off. */
  static readonly hostIndex: GrowingColumn<i32> = GrowingColumn.make<i32>();

  static hasInterpreterSymbols: bool = false;
  /** Only fibers leave stale stacks, and only the interpreter's symbols can show that one is. */
  static canFindStale: bool = false;

  static place(): void {
    Placement.hostIndex.makeRoom(Sample.luaDepth);
    Placement.firstLive = 0;
    if (Sample.luaDepth === 0) return;
    if (Sample.hostDepth === 0) return assign(0, Sample.luaDepth, 0);

    Runs.load();
    if (Runs.entryCount === 0 && !Placement.hasInterpreterSymbols) return placeByCFunctions();
    Alignment.align();
    if (Placement.canFindStale) Placement.firstLive = Runs.first(countStaleRuns());
    for (let run = 0; run < Runs.runCount; run++)
      assign(Runs.first(run), Runs.last[run] + 1, hostIndexOf(run));
    if (Sample.role(Sample.hostDepth - 1) === Role.CallsFinalizer) placeFinalizer();
  }

  /** Whether a whole host stack shows that the VM was neither running nor being entered. */
  static isOutsideLua(): bool {
    if (!Sample.isRooted || !Placement.hasInterpreterSymbols) return false;
    for (let host = 1; host < Sample.hostDepth; host++) {
      if (Sample.role(host) !== Role.None) return false;
    }
    return true;
  }

  /** Whether a finalizer ran on a Lua stack of its own, as in newer releases, over Lua code that is not named. */
  static isLoneFinalizer(): bool {
    if (Sample.luaDepth === 0 || Placement.firstLive > 0) return false;
    let hasEntered = false;
    for (let host = 0; host < Placement.hostIndex[0]; host++) {
      if (Sample.role(host) === Role.CallsFinalizer) return hasEntered;
      if (isEntry(Sample.role(host))) hasEntered = true;
    }
    return false;
  }
}

/** The finalizer's own entry is cut off, and nothing marks where it starts: it is taken to be the innermost function. */
function placeFinalizer(): void {
  let first = Sample.luaDepth - 1;
  if (Placement.hostIndex[first] === Sample.hostDepth) return;
  while (first > Placement.firstLive && Sample.kind(first) === BUILTIN_FRAME) first--;
  assign(first, Sample.luaDepth, Sample.hostDepth);
}

function hostIndexOf(run: i32): i32 {
  const firstMatched = Alignment.firstMatched;
  if (run >= Alignment.firstCut || firstMatched === Alignment.firstCut) return Sample.hostDepth;
  if (run < firstMatched && !Sample.isRooted) return BEFORE_HOST_STACK;
  return Runs.entry[Alignment.entryOf[max(run, firstMatched)]];
}

/**
 * In a stripped binary the interpreter has no name. It is then known only as the caller of a C
 * function that is on both stacks.
 */
function placeByCFunctions(): void {
  let placed = 0;
  let host = 1;
  let misses = 0;
  for (let index = 0; index < Sample.luaDepth && misses < MOST_MISSES; index++) {
    const hasOwnSymbol = Sample.kind(index) === C_FRAME && Sample.lua(index).mark !== 0;
    if (!hasOwnSymbol) continue;
    let callee = host;
    while (callee < Sample.hostDepth && !Sample.isSameFunction(index, callee)) callee++;
    if (callee >= Sample.hostDepth) {
      misses++;
      continue;
    }
    Sample.host(callee - 1).mark = <u16>Role.CallsC;
    assign(placed, index + 1, callee - 1);
    placed = index + 1;
    host = callee + 2;
  }
  assign(placed, Sample.luaDepth, Sample.hostDepth);
}

function assign(from: i32, to: i32, hostIndex: i32): void {
  for (let index = from; index < to; index++) Placement.hostIndex[index] = hostIndex;
}
