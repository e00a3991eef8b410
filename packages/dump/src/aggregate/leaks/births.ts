// What a site's live blocks say by when they were born. A leak keeps blocks from all through the
// recording, a cache keeps ever fewer new ones, and a ring has lost its old ones.
import { sumOf } from '@ljprof/base';
import type { SiteNote } from '@ljprof/profile';

/** Equal periods of the recording, in order, without those that are in doubt. */
export interface Periods {
  /** When each starts, as a share of the recording. */
  readonly start: readonly number[];
  /** The program's allocations in each, which is a second clock. */
  readonly allocations: readonly number[];
  /** How many of them two sweeps have looked at, and how many one has. */
  readonly judged: number;
  readonly spared: number;
  /** How many the whole recording has. */
  readonly all: number;
  /** All of them, if some are in doubt. */
  readonly withDoubtful?: Periods;
}

export interface Births {
  /** The live blocks that were born in each period. */
  readonly counts: readonly number[];
  readonly countsWithDoubtful: readonly number[];
  readonly meanSize: number;
  /** Blocks that were freed after two sweeps had spared them. */
  readonly lateDeaths: number;
  /** Those that were freed after one had, for each sweep. */
  readonly sparedDeathsASweep: number;
}

export type Course =
  | { readonly kind: 'growing' | 'young'; readonly from: number }
  | { readonly kind: 'levelled' | 'unknown'; readonly note?: SiteNote };

const UNKNOWN: Course = { kind: 'unknown' };
const LEVELLED: Course = { kind: 'levelled' };
const FILLED: Course = { kind: 'levelled', note: 'slowing' };
/** It still gains, though ever less: a cache that is filling, or a leak whose rate falls. */
export const SLOWING: Course = { kind: 'unknown', note: 'slowing' };
export const TURNOVER: Course = { kind: 'levelled', note: 'turnover' };

/** Code that runs for the first time keeps a few constants, whenever that is. */
const FEWEST_BLOCKS = 16;
/** Fewer are enough if they hold this many bytes. */
const FEWEST_LARGE_BLOCKS = 4;
const LEAST_BYTES = 4096;
/** Counts below this are chance. */
const FEW = 8;
/** Fewer moments than this are one piece of work, and no trend. */
const FEWEST_PERIODS = 4;
const FEWEST_YOUNG_PERIODS = 2;
/** Growth that was seen for less of the recording is too young to judge. */
const LEAST_SHARE_GROWING = 0.2;
/** This share of a site's first blocks may be strays from before its growth began. */
const STRAYS = 0.05;
/** A filling cache gains at most this share of what it did a quarter before, and in the end of what it did at first. */
const FILLING_RATIO = 0.6;
const FILLED_RATIO = 0.05;

/** The sums of equal parts. A value that two parts share is divided. */
function partsOf(values: readonly number[], parts: number): number[] {
  const width = values.length / parts;
  return Array.from({ length: parts }, (_, part) => {
    const [from, to] = [part * width, (part + 1) * width];
    let total = 0;
    for (let at = Math.floor(from); at < to && at < values.length; at++)
      total += values[at] * (Math.min(at + 1, to) - Math.max(at, from));
    return total;
  });
}

/** The share of a site's blocks up to the last of some times that was born by each. Times are shares of the recording. */
export function sharesBornBy(
  { countsWithDoubtful: counts }: Births,
  times: readonly number[],
): number[] {
  let [period, before] = [0, 0];
  const born = times.map((time) => {
    const end = time * counts.length;
    while (period + 1 <= end && period < counts.length) before += counts[period++];
    return before + (counts[period] ?? 0) * (end - period);
  });
  return born.map((count) => count / (born[born.length - 1] || 1));
}

function onsetOf(counts: readonly number[]): number {
  let strays = STRAYS * sumOf(counts);
  const bulk = counts.findIndex((count) => (strays -= count) < 0);
  // Growth that was there all along has no empty stretch before its bulk.
  let onset = bulk;
  while (onset > 0 && counts[onset - 1] > 0) onset--;
  return onset;
}

/** Whether the silence at the end is far longer than any before it. */
function hasStopped(counts: readonly number[]): boolean {
  let [pause, longest] = [0, 0];
  for (const count of counts) {
    if (count > 0) longest = Math.max(longest, pause);
    pause = count > 0 ? 0 : pause + 1;
  }
  return pause > Math.max(2 * longest + 2, counts.length / 20);
}

/** Whether some later period had about as many births as the first ones, after a silence. */
function isInBursts(counts: readonly number[]): boolean {
  const silence = counts.indexOf(0);
  return silence > 0 && 2 * sumOf(counts.slice(silence)) >= sumOf(counts.slice(0, silence));
}

/** By bytes allocated and by allocations both, since other work can bend either clock. */
function isSlowing(counts: readonly number[], allocations: readonly number[]): boolean {
  const quarters = partsOf(counts, 4);
  const [, second, , last] = quarters;
  const fall = (second - last) / Math.sqrt(second + last);
  const work = partsOf(allocations, 4);
  return [quarters, quarters.map((count, at) => count / (work[at] || 1))].every(([a, b, c, d]) => {
    const isSteep = fall > 2 && d < 0.55 * b && a + b > 1.7 * (c + d);
    return isSteep || (fall > 3 && d < 0.75 * b && a > b && b > c && c > d);
  });
}

/** Whether the gain fell all the way, and to next to nothing. That of a leak settles at a lower rate. */
function hasDiedAway(counts: readonly number[]): boolean {
  const [a, b, c, d] = partsOf(counts, 4);
  return Math.max(b / a, c / b, d / c) < FILLING_RATIO && d < FILLED_RATIO * a;
}

/** Blocks die at every age. It is a leak too only if as many are left of the oldest as of later ones. */
function hasLostItsOldest(counts: readonly number[]): boolean {
  const [a, b, c, d] = partsOf(counts, 8);
  return a < FEW / 2 || a < 0.6 * b || a + b < 0.8 * (c + d);
}

/** Fewer new blocks than this may be the ones that the site always has in use. */
function fewestYoung({ sparedDeathsASweep }: Births): number {
  return Math.max(FEWEST_BLOCKS, 4 * sparedDeathsASweep);
}

function courseOfSurvivors(births: Births, periods: Periods): Course {
  const counts = births.counts.slice(0, periods.judged);
  const total = sumOf(counts);
  if (total === 0) return UNKNOWN;
  const diesLate = births.lateDeaths >= Math.max(FEW / 2, total / 10);
  if (diesLate && hasLostItsOldest(counts)) return TURNOVER;

  const onset = onsetOf(counts);
  const active = counts.slice(onset);
  const [first, second, third, last] = partsOf(active, 4);
  const toEnd = births.counts.slice(onset);
  const endsInStrays = last < FEW && last * births.meanSize < LEAST_BYTES;
  const slows =
    total >= 4 * FEW &&
    second > 0 &&
    isSlowing(active, periods.allocations.slice(onset, periods.judged));
  // Garbage can only add to the periods that were not judged, so they can show that a cache is full.
  if (slows && last > 0)
    return endsInStrays || hasStopped(toEnd) || [active, toEnd].some(hasDiedAway)
      ? FILLED
      : SLOWING;
  if (hasStopped(toEnd)) return LEVELLED;
  if (active.length < FEWEST_PERIODS) return UNKNOWN;
  // The silence is no longer than those before it, so the next burst may be still to come.
  if (last === 0 && isInBursts(active)) return UNKNOWN;
  if (last === 0) return LEVELLED;
  // What follows a warm-up must be enough by itself.
  const later = second + third + last + Math.min(first, second);
  const isEnough =
    later >= FEWEST_BLOCKS ||
    (later >= FEWEST_LARGE_BLOCKS && later * births.meanSize >= LEAST_BYTES);
  const isSpread = active.filter(Boolean).length >= FEWEST_PERIODS && second + third > 0;
  if (first > 3 * last && last < FEW)
    return endsInStrays || !isSpread || hasDiedAway(active) ? LEVELLED : SLOWING;
  if (!isEnough || !isSpread) return UNKNOWN;
  const isYoung = active.length < LEAST_SHARE_GROWING * periods.all && onset > periods.judged / 2;
  if (isYoung && total < fewestYoung(births)) return UNKNOWN;
  return { kind: isYoung ? 'young' : 'growing', from: periods.start[onset] };
}

/** Blocks that one sweep has spared count, at a site whose blocks never used to outlive one. */
function courseOfSpared(births: Births, periods: Periods): Course | undefined {
  const { counts } = births;
  const first = Math.max(0, periods.judged - Math.round(LEAST_SHARE_GROWING * periods.all));
  const recent = counts.slice(first, periods.spared);
  if (sumOf(recent) < fewestYoung(births)) return undefined;
  const onset = onsetOf(recent);
  const active = recent.slice(onset);
  const isSpread = active.filter(Boolean).length >= FEWEST_YOUNG_PERIODS;
  const [earlier, later] = partsOf(active, 2);
  if (!isSpread || later < earlier / 2 || hasStopped(counts.slice(first + onset))) return undefined;
  return { kind: 'young', from: periods.start[first + onset] };
}

export function courseOf(births: Births, periods: Periods): Course {
  // Lost frees can only add blocks, so the periods in doubt can clear a site, though not accuse one.
  const doubtful =
    periods.withDoubtful &&
    courseOfSurvivors({ ...births, counts: births.countsWithDoubtful }, periods.withDoubtful);
  const course = courseOfSurvivors(births, periods);
  if ((doubtful?.kind === 'levelled' || doubtful === SLOWING) && 'from' in course) return doubtful;
  if ('from' in course || course.note) return course;
  return courseOfSpared(births, periods) ?? course;
}
