import { withRoom } from '@ljprof/base';
import { LuaFrameKind } from '../../decode/sysprof/sample';
import { BUILTINS } from '../../symtab/builtins';
import { Role } from './host-roles';
import type { ResolvedSample } from './resolved-sample';
import type { Runs } from './runs';

/** How well a run fits an entry. The values are the scores that an alignment adds up. */
export const enum Fit {
  /** The entry called the very function that the run ends in. */
  Certain = 4,
  Likely = 1,
  Possible = 0,
  /** The run ends in one C function and the entry shows another, as it does after a tail call. */
  TailCall = -1,
  Wrong = -4,
}

const CUT_RUN_SCORE = -1;
const IDLE_ENTRY_SCORE = -2;
const UNMATCHED_RUN_SCORE = -3;

/** The profiler drops six or so innermost host frames, and an entry can take a single one. */
const MOST_CUT_RUNS = 8;

const COROUTINE_BUILTINS = new Set(
  BUILTINS.flatMap((name, id) => (name.startsWith('coroutine.') ? id : [])),
);

/**
 * Pairs a sample's runs with its entries, from the innermost end. The innermost runs may have lost
 * their entries to the profiler's cut, so each number of cut runs is tried, and the best is kept.
 */
export class Alignment {
  /** Runs from here on are cut off: they ran after the last host frame. */
  firstCut = 0;
  /** Runs before this one have no entry left. */
  firstMatched = 0;
  /** For each matched run, its entry and its `Fit`. */
  entryOf = new Int32Array(64);
  fitOf = new Int32Array(64);

  constructor(
    private readonly sample: ResolvedSample,
    private readonly runs: Runs,
  ) {}

  align(): void {
    const { runCount, entryCount } = this.runs;
    this.entryOf = withRoom(this.entryOf, runCount);
    this.fitOf = withRoom(this.fitOf, runCount);

    let bestScore = this.tryPairing(0, 0);
    if (this.isPerfect()) return;
    let bestCutRuns = 0;
    let bestIdleEntries = 0;
    // The innermost entry has no run while it is being entered or left.
    if (entryCount > 1) {
      const score = this.tryPairing(0, 1);
      if (score > bestScore) [bestScore, bestIdleEntries] = [score, 1];
    }
    for (let cutRuns = 1; cutRuns <= Math.min(runCount, MOST_CUT_RUNS); cutRuns++) {
      const score = this.tryPairing(cutRuns, 0);
      if (score <= bestScore) continue;
      bestScore = score;
      bestCutRuns = cutRuns;
      bestIdleEntries = 0;
    }
    this.tryPairing(bestCutRuns, bestIdleEntries);
  }

  private isPerfect(): boolean {
    for (let run = this.firstMatched; run < this.firstCut; run++) {
      if (this.fitOf[run] !== Fit.Certain) return false;
    }
    return this.firstMatched === 0;
  }

  private tryPairing(cutRuns: number, idleEntries: number): number {
    const { runCount, entryCount } = this.runs;
    let score = cutRuns * CUT_RUN_SCORE + idleEntries * IDLE_ENTRY_SCORE;
    this.firstCut = runCount - cutRuns;
    let run = this.firstCut - 1;
    for (let entry = entryCount - 1 - idleEntries; run >= 0 && entry >= 0; entry--) {
      const fit = this.fit(run, entry);
      if (fit !== Fit.Certain && this.mayLackRun(entry, fit)) continue;
      this.entryOf[run] = entry;
      this.fitOf[run--] = fit;
      score += fit;
    }
    this.firstMatched = run + 1;
    // Tarantool keeps the 64 innermost host frames, so a stack without a root explains itself.
    return (
      score + this.firstMatched * (this.sample.isRooted ? UNMATCHED_RUN_SCORE : 2 * CUT_RUN_SCORE)
    );
  }

  /** A finalizer shares a run with the code that it interrupted, so one of the two entries has none. */
  private mayLackRun(entry: number, fit: Fit): boolean {
    const { isFinalizer, entryCount } = this.runs;
    if (isFinalizer[entry]) return entry > 0;
    return fit === Fit.Wrong && entry + 1 < entryCount && isFinalizer[entry + 1] === 1;
  }

  private fit(run: number, entry: number): Fit {
    const { sample, runs } = this;
    const last = runs.last[run];
    const kind = sample.luaKind[last];
    const host = runs.entry[entry];
    const role = sample.hostRole[host];

    if (role === Role.Resumes) {
      const isSwitching =
        kind === LuaFrameKind.Builtin && COROUTINE_BUILTINS.has(sample.luaId[last]);
      return isSwitching ? Fit.Likely : Fit.Wrong;
    }
    if (role === Role.Interpreter) {
      if (kind !== LuaFrameKind.C) return Fit.Likely;
      return host === sample.hostDepth - 1 ? Fit.Possible : Fit.Wrong;
    }

    const callee = host + 1;
    if (sample.isSameFunction(last, callee)) return Fit.Certain;
    const isLoneC = kind === LuaFrameKind.C && runs.first(run) === last;
    if (host > 0 && sample.hostRole[host - 1] === Role.EntersVmForC && !isLoneC) return Fit.Wrong;
    if (kind === LuaFrameKind.Lua) return Fit.Wrong;
    if (callee === sample.hostDepth) return Fit.Likely;
    const callsBuiltin = sample.hostRole[callee] >= Role.FirstBuiltin;
    if (kind === LuaFrameKind.C) return callsBuiltin ? Fit.Wrong : Fit.TailCall;
    return callsBuiltin ? Fit.TailCall : Fit.Possible;
  }
}
