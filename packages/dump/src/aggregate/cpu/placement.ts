import { withRoom } from '@ljprof/base';
import { LuaFrameKind } from '../../decode/sysprof/sample';
import type { Symtab } from '../../symtab/symtab';
import { Alignment } from './alignment';
import { isEntry, Role } from './host-roles';
import type { ResolvedSample } from './resolved-sample';
import { Runs } from './runs';
import { countStaleRuns } from './staleness';

/** The place of Lua frames that ran under host frames which the profiler did not keep. */
const BEFORE_HOST_STACK = -1;

/** Works out which host frame ran each frame of a sample's Lua stack. */
export class Placement {
  /** The Lua frames before this one are stale. */
  firstLive = 0;
  /** For each other Lua frame, its entry's index in the host stack; the host depth if it is cut off. */
  hostIndex = new Int32Array(64);

  /** Only fibers leave stale stacks, and only the interpreter's symbols can show that one is. */
  readonly canFindStale: boolean;
  private readonly hasInterpreterSymbols: boolean;
  private readonly runs = new Runs();
  private readonly alignment: Alignment;

  constructor(
    private readonly sample: ResolvedSample,
    { natives }: Symtab,
  ) {
    this.alignment = new Alignment(sample, this.runs);
    this.hasInterpreterSymbols = natives.has('lj_BC_FUNCC');
    this.canFindStale =
      this.hasInterpreterSymbols && (natives.has('coro_init') || natives.has('fiber_yield'));
  }

  place(): void {
    const { sample, runs, alignment } = this;
    this.hostIndex = withRoom(this.hostIndex, sample.luaDepth);
    this.firstLive = 0;
    if (sample.luaDepth === 0) return;
    if (sample.hostDepth === 0) return this.assign(0, sample.luaDepth, 0);

    runs.load(sample);
    if (runs.entryCount === 0 && !this.hasInterpreterSymbols) return this.placeByCFunctions();
    alignment.align();
    if (this.canFindStale) this.firstLive = runs.first(countStaleRuns(sample, runs, alignment));
    for (let run = 0; run < runs.runCount; run++) {
      this.assign(runs.first(run), runs.last[run] + 1, this.hostIndexOf(run));
    }
    if (sample.hostRole[sample.hostDepth - 1] === Role.CallsFinalizer) this.placeFinalizer();
  }

  /** Whether a whole host stack shows that the VM was neither running nor being entered. */
  isOutsideLua(): boolean {
    const { isRooted, hostRole, hostDepth } = this.sample;
    if (!isRooted || !this.hasInterpreterSymbols) return false;
    return hostRole.subarray(1, hostDepth).every((role) => role === Role.None);
  }

  /** Whether a finalizer ran on a Lua stack of its own, as in newer releases, over Lua code that is not named. */
  isLoneFinalizer(): boolean {
    const { hostRole, hostDepth, luaDepth } = this.sample;
    if (luaDepth === 0 || this.firstLive > 0) return false;
    const collector = hostRole.subarray(0, hostDepth).indexOf(Role.CallsFinalizer);
    return (
      collector >= 0 &&
      this.hostIndex[0] > collector &&
      hostRole.subarray(0, collector).some(isEntry)
    );
  }

  /** The finalizer's own entry is cut off, and nothing marks where it starts: it is taken to be the innermost function. */
  private placeFinalizer(): void {
    const { luaKind, luaDepth, hostDepth } = this.sample;
    let first = luaDepth - 1;
    if (this.hostIndex[first] === hostDepth) return;
    while (first > this.firstLive && luaKind[first] === LuaFrameKind.Builtin) first--;
    this.assign(first, luaDepth, hostDepth);
  }

  private hostIndexOf(run: number): number {
    const { firstMatched, firstCut, entryOf } = this.alignment;
    if (run >= firstCut || firstMatched === firstCut) return this.sample.hostDepth;
    if (run < firstMatched && !this.sample.isRooted) return BEFORE_HOST_STACK;
    return this.runs.entry[entryOf[Math.max(run, firstMatched)]];
  }

  /**
   * In a stripped binary the interpreter has no name. It is then known only as the caller of a C
   * function that is on both stacks.
   */
  private placeByCFunctions(): void {
    const { sample } = this;
    let placed = 0;
    let host = 1;
    let misses = 0;
    for (let index = 0; index < sample.luaDepth && misses < 8; index++) {
      if (sample.luaKind[index] !== LuaFrameKind.C || !sample.luaHasOwnSymbol[index]) continue;
      let callee = host;
      while (callee < sample.hostDepth && !sample.isSameFunction(index, callee)) callee++;
      if (callee >= sample.hostDepth) {
        misses++;
        continue;
      }
      sample.hostRole[callee - 1] = Role.CallsC;
      this.assign(placed, index + 1, callee - 1);
      placed = index + 1;
      host = callee + 2;
    }
    this.assign(placed, sample.luaDepth, sample.hostDepth);
  }

  private assign(from: number, to: number, hostIndex: number): void {
    for (let index = from; index < to; index++) this.hostIndex[index] = hostIndex;
  }
}
