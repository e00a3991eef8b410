// A table doubles when it is full, so its size says how many entries it gained between two doublings.
// If it keeps a site's blocks, the site made about as many objects in that time.
import { sumOf } from '@ljprof/base';
import { type GrownBlock, NODE_BYTES, SLOT_BYTES } from './grown-blocks';
import type { Census } from './judged-site';
import type { Sweeps } from './sweeps';

/** What a table gained between two shares of the recording. */
export interface Filling {
  readonly entries: number;
  readonly from: number;
  readonly to: number;
}

/** Counts of one size that differ by no more than this are those of the parts of one object. */
const SAME_COUNT = 2;
/** Text of many lengths may have two sizes that are equally common, but each is a smaller share. */
const LEAST_SHARE_OF_A_PART = 1 / 5;

/** Between its last two doublings up to a time, if there are two. */
export function fillingOf(
  { size, wasRebuilt, growths, thirdLastTime }: GrownBlock,
  latest: number,
  { now }: Sweeps,
): Filling | undefined {
  const times = [...growths.map(({ time }) => time), thirdLastTime];
  const age = growths.findIndex(({ time }) => time <= latest);
  const [to, from] = [times[age], times[age + 1]];
  if (to === undefined || from === undefined) return undefined;
  const slots = size / (wasRebuilt ? NODE_BYTES : SLOT_BYTES) / 2 ** age;
  return { entries: slots / 4, from: from / now, to: to / now };
}

/** How few and how many objects a site's blocks of that time may be. Only objects of one shape can be counted. */
export function objectsDuring(
  { from, to }: Filling,
  { countsWithDoubtful: counts, sizes, sparedBlocks }: Census,
): { fewest: number; most: number } {
  const [start, end] = [from * counts.length, to * counts.length];
  const [inner, outer] = [
    counts.slice(Math.ceil(start), Math.floor(end)),
    counts.slice(Math.floor(start), Math.ceil(end)),
  ].map(sumOf);
  const [commonest = 0, next = commonest] = [...sizes.values()].sort((a, b) => b - a);
  const share = commonest / sparedBlocks;
  return commonest - next <= SAME_COUNT && share >= LEAST_SHARE_OF_A_PART
    ? { fewest: share * inner, most: share * outer }
    : { fewest: 0, most: outer };
}
