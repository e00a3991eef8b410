// How much of a recording the collector has judged. Times are in bytes allocated.
import {
  CYCLES_TO_JUDGE,
  type LeakVerdict,
  type RecordingVerdict,
  type Stretch,
} from '@ljprof/profile';

/** Sweeps that looked at less of the recording than this say little about it. */
const LEAST_SHARE_JUDGED = 0.1;

export interface SweepFacts {
  /** The recording's length. */
  readonly now: number;
  readonly endsWithCollection: boolean;
  readonly count: number;
  readonly firstStart: number;
  readonly lastStart: number;
  /** The latest birth that one whole sweep has looked at, and that two have. */
  readonly reachOfOne: number;
  readonly reachOfTwo: number;
  /** Births whose live blocks prove nothing, as their frees may be among a dump's damaged bytes. */
  readonly doubts: readonly { readonly from: number; readonly to: number }[];
}

export interface Sweeps extends SweepFacts {
  readonly verdict: LeakVerdict;
  /** Live blocks that were born by now have survived. Below 0 if none can be said to have. */
  readonly horizon: number;
  /** Those born by now have outlived at least one sweep. */
  readonly nearHorizon: number;
  /** The length of one of the collector's cycles; at least this, if fewer than two were seen. */
  readonly cycle: number;
  /** The share of the recording whose blocks could be judged. */
  readonly judged: number;
}

/** Earlier than any birth. */
const NEVER = -2;

export function judgeSweeps(facts: SweepFacts): Sweeps {
  const { now, count, firstStart, lastStart, endsWithCollection, doubts } = facts;
  const cycle =
    count > 1 ? (lastStart - firstStart) / (count - 1) : Math.max(firstStart, now - firstStart);
  // Garbage with a finalizer, as every Tarantool tuple is, is freed only by its second sweep.
  const horizon = endsWithCollection ? now : facts.reachOfTwo;
  const doubtful = doubts.reduce(
    (sum, { from, to }) => sum + Math.max(0, Math.min(to, horizon) - Math.max(0, from)),
    0,
  );
  const judged = now === 0 ? Number(endsWithCollection) : Math.max(0, horizon - doubtful) / now;
  if (judged <= LEAST_SHARE_JUDGED) {
    const verdict = { conclusive: false, method: 'none', minimumAge: 0 } as const;
    return { ...facts, cycle, verdict, horizon: NEVER, nearHorizon: NEVER, judged: 0 };
  }
  const method = endsWithCollection ? 'collection' : 'age';
  const verdict = { conclusive: true, method, minimumAge: now - horizon } as const;
  return {
    ...facts,
    cycle,
    verdict,
    horizon,
    nearHorizon: Math.max(horizon, facts.reachOfOne),
    judged,
  };
}

/** How much longer the recording had to go on to judge what began at `onset`, as a share of its length. */
export function moreToRecord({ now, cycle }: Sweeps, onset: number): number {
  const needed = Math.max(onset + CYCLES_TO_JUDGE * cycle, 1.5 * onset) - now;
  return now === 0 ? 1 : Math.max(needed, cycle) / now;
}

/** The births up to the horizon, less those in doubt, as shares of the recording. */
function judgedStretches({ now, horizon, doubts, verdict }: Sweeps): Stretch[] {
  if (!verdict.conclusive) return [];
  if (now === 0) return [{ from: 0, to: 1 }];
  const starts = [0, ...doubts.map(({ to }) => to)];
  return starts
    .map((start, at) => ({
      from: start / now,
      to: Math.min(doubts[at]?.from ?? horizon, horizon) / now,
    }))
    .filter(({ from, to }) => from < to);
}

export function verdictOn(name: string, sweeps: Sweeps): RecordingVerdict {
  const { verdict, count, judged, doubts } = sweeps;
  // Without its gaps it might have been long enough, and a gap may hide sweeps too.
  const cause = doubts.length > 0 ? 'damage' : 'sweeps';
  return {
    name,
    conclusive: verdict.conclusive,
    sweeps: count,
    judged,
    stretches: judgedStretches(sweeps),
    ...(!verdict.conclusive && { cause, moreToRecord: moreToRecord(sweeps, 0) }),
  };
}
