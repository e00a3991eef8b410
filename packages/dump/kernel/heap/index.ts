// The heap's loop over events, in AssemblyScript. src/aggregate/heap/kernel.ts is its TypeScript side.

import { LiveHeap } from './live-heap';

export { countAllocations, follow, SIZE_CLASSES } from './follow';
export {
  endsWithCollection,
  firstSweepStart,
  lastSweepStart,
  reachOfOneSweep,
  reachOfTwoSweeps,
  sweepCount,
} from './collector';
export { doubtCount, DOUBTS, noteGap } from './gaps';
export { WITNESSES } from './note';
export { evidenceTable, forgetRecentSites, siteTable } from './sites';
export { sliceLength, startSlices } from './slices';
export { countReplaced, countSurvivors, isStillLive, PERIODS, startCensus } from './survivors';
export { settleTallies, tallyCount } from './tallies';
export { BATCH, TOTALS } from './totals';

// The live heap alone, for a caller that keeps its own totals.

const NO_BLOCK = -1;

function addressOf(low: u32, high: u32): u64 {
  return ((<u64>high) << 32) | (<u64>low);
}

/** Returns the site of the block that it removed, or -1. */
export function removeBlock(low: u32, high: u32): i32 {
  return LiveHeap.remove(addressOf(low, high)) ? LiveHeap.tally : NO_BLOCK;
}

/** Returns the site of the block that it replaced, or -1. */
export function putBlock(low: u32, high: u32, site: u32, size: f64): i32 {
  return LiveHeap.put(addressOf(low, high), site, size, 0) ? LiveHeap.tally : NO_BLOCK;
}

export function removedSize(): f64 {
  return LiveHeap.size;
}
