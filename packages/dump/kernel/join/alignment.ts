import { C_FRAME, LUA_FRAME } from '../shared/samples';
import { GrowingColumn } from './column';
import { BuiltinTrait, Role } from './roles';
import { Runs } from './runs';
import { Sample } from './sample';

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

/**
 * Pairs a sample's runs with its entries, from the innermost end. The innermost runs may have lost
 * their entries to the profiler's cut, so each number of cut runs is tried, and the best is kept.
 */
export class Alignment {
  /** Runs from here on are cut off: they ran after the last host frame. */
  static firstCut: i32 = 0;
  /** Runs before this one have no entry left. */
  static firstMatched: i32 = 0;
  /** For each matched run, its entry and its `Fit`. */
  static readonly entryOf: GrowingColumn<i32> = GrowingColumn.make<i32>();
  static readonly fitOf: GrowingColumn<i32> = GrowingColumn.make<i32>();

  static align(): void {
    Alignment.entryOf.makeRoom(Runs.runCount);
    Alignment.fitOf.makeRoom(Runs.runCount);

    let bestScore = tryPairing(0, 0);
    if (isPerfect()) return;
    let bestCutRuns = 0;
    let bestIdleEntries = 0;
    // The innermost entry has no run while it is being entered or left.
    if (Runs.entryCount > 1) {
      const score = tryPairing(0, 1);
      if (score > bestScore) bestIdleEntries = 1;
      bestScore = max(score, bestScore);
    }
    for (let cutRuns = 1; cutRuns <= min(Runs.runCount, MOST_CUT_RUNS); cutRuns++) {
      const score = tryPairing(cutRuns, 0);
      if (score <= bestScore) continue;
      bestScore = score;
      bestCutRuns = cutRuns;
      bestIdleEntries = 0;
    }
    tryPairing(bestCutRuns, bestIdleEntries);
  }
}

function isPerfect(): bool {
  for (let run = Alignment.firstMatched; run < Alignment.firstCut; run++) {
    if (Alignment.fitOf[run] !== Fit.Certain) return false;
  }
  return Alignment.firstMatched === 0;
}

function tryPairing(cutRuns: i32, idleEntries: i32): i32 {
  let score = cutRuns * CUT_RUN_SCORE + idleEntries * IDLE_ENTRY_SCORE;
  Alignment.firstCut = Runs.runCount - cutRuns;
  let run = Alignment.firstCut - 1;
  for (let entry = Runs.entryCount - 1 - idleEntries; run >= 0 && entry >= 0; entry--) {
    const fit = fitOf(run, entry);
    if (fit !== Fit.Certain && mayLackRun(entry, fit)) continue;
    Alignment.entryOf[run] = entry;
    Alignment.fitOf[run--] = fit;
    score += fit;
  }
  Alignment.firstMatched = run + 1;
  // Tarantool keeps the 64 innermost host frames, so a stack without a root explains itself.
  return score + (run + 1) * (Sample.isRooted ? UNMATCHED_RUN_SCORE : 2 * CUT_RUN_SCORE);
}

/** A finalizer shares a run with the code that it interrupted, so one of the two entries has none. */
function mayLackRun(entry: i32, fit: Fit): bool {
  if (Runs.isFinalizer[entry]) return entry > 0;
  return fit === Fit.Wrong && entry + 1 < Runs.entryCount && Runs.isFinalizer[entry + 1];
}

function fitOf(run: i32, entry: i32): Fit {
  const last = Runs.last[run];
  const kind = Sample.kind(last);
  const host = Runs.entry[entry];
  const role = Sample.role(host);

  if (role === Role.Resumes)
    return Sample.isBuiltinWith(last, BuiltinTrait.IsOfCoroutines) ? Fit.Likely : Fit.Wrong;
  if (role === Role.Interpreter) {
    if (kind !== C_FRAME) return Fit.Likely;
    return host === Sample.hostDepth - 1 ? Fit.Possible : Fit.Wrong;
  }

  const callee = host + 1;
  if (Sample.isSameFunction(last, callee)) return Fit.Certain;
  const isLoneC = kind === C_FRAME && Runs.first(run) === last;
  if (host > 0 && Sample.role(host - 1) === Role.EntersVmForC && !isLoneC) return Fit.Wrong;
  if (kind === LUA_FRAME) return Fit.Wrong;
  if (callee === Sample.hostDepth) return Fit.Likely;
  const callsBuiltin = Sample.role(callee) >= Role.FirstBuiltin;
  if (kind === C_FRAME) return callsBuiltin ? Fit.Wrong : Fit.TailCall;
  return callsBuiltin ? Fit.TailCall : Fit.Possible;
}
