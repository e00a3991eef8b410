// What the live blocks that grew by doubling say. Times are in bytes allocated.
import type { SiteNote } from '@ljprof/profile';
import type { Sweeps } from './sweeps';

/** An allocation just before a block grew. */
export interface Witness {
  readonly site: number;
  readonly size: number;
  readonly isLive: boolean;
}

export interface Growth {
  readonly time: number;
  readonly site: number;
  /** The latest first. */
  readonly witnesses: readonly Witness[];
}

export interface GrownBlock {
  readonly size: number;
  readonly birth: number;
  /** In a row. */
  readonly doublings: number;
  /** As a table's hash part is, where its array is reallocated. */
  readonly wasRebuilt: boolean;
  readonly firstTime: number;
  /** The last two at most, the latest first. */
  readonly growths: readonly Growth[];
  readonly thirdLastTime?: number;
}

export const SLOT_BYTES = 8;
export const NODE_BYTES = 24;
const LARGEST_POINTER = 24;
const LEAST_TABLE = 2048;
/** A table that is built for one request grows in far less of the recording than this. */
const LEAST_SHARE_GROWING = 0.02;
/** What doubles as it grows at a steady rate has last done so in the second half. */
const MIDDLE = 0.45;
/** At a steady rate each wait is twice the one before. */
const LONGEST_WAIT = 2.3;
const LONGEST_LAST_WAIT = 3;

/**
 * A table's array has 2^n + 1 slots and its hash 2^n nodes of 24 bytes, so a plain power of two is the
 * VM's. The table of finalizers is an ordinary hash, but grows right after a boxed pointer is made.
 */
export function vmPartOf({ size, wasRebuilt, growths: [last] }: GrownBlock): SiteNote | undefined {
  if (Number.isInteger(Math.log2(size))) return wasRebuilt ? 'string-table' : 'string-buffer';
  const [before] = last.witnesses;
  const followsPointer = before.site === last.site && before.size <= LARGEST_POINTER;
  return wasRebuilt && followsPointer ? 'finalizer-table' : undefined;
}

export function isLongInGrowing(
  { firstTime, birth, growths }: GrownBlock,
  { now }: Sweeps,
): boolean {
  return growths[0].time - Math.min(firstTime, birth) >= LEAST_SHARE_GROWING * now;
}

/**
 * Whether a table from before the recording grew, and has not been seen to stop. Its age is not known, so
 * one doubling does not say when the next is due. A fiber's stack has neither of a table's shapes.
 */
export function mayGrowOn({ size, birth, growths }: GrownBlock, { now }: Sweeps): boolean {
  const [last, before] = growths.map(({ time }) => time);
  const hasStopped = before !== undefined && now - last > LONGEST_WAIT * (last - before);
  const isTable = [size - SLOT_BYTES, size / NODE_BYTES].some((slots) =>
    Number.isInteger(Math.log2(slots)),
  );
  return birth < 0 && isTable && !hasStopped;
}

/**
 * Whether a table has doubled at the times that a steady rate would give, up to the end. Other work can
 * bend the clock of bytes, so `clock` may turn a time into another measure.
 */
export function growsSteadily(
  block: GrownBlock,
  sweeps: Sweeps,
  clock: (time: number) => number,
): boolean {
  const { size, doublings, firstTime, thirdLastTime, growths } = block;
  if (size < LEAST_TABLE || doublings < 2) return false;
  const [now, first, last, before] = [
    sweeps.now,
    firstTime,
    ...growths.map(({ time }) => time),
  ].map(clock);
  const wait = last - before;
  const slows =
    thirdLastTime !== undefined && wait > LONGEST_LAST_WAIT * (before - clock(thirdLastTime));
  const isOverdue = last < MIDDLE * now || now - last > LONGEST_WAIT * wait;
  return !slows && !isOverdue && last - first >= LEAST_SHARE_GROWING * now;
}
