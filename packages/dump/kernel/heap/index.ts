// The heap's loop over events, in AssemblyScript. src/aggregate/heap/kernel.ts is its TypeScript side.

import { LiveHeap } from './live-heap';
import { Regions } from './regions';

export { callCount, CALLS } from './calls';
export { countAllocations, follow } from './follow';
export {
  endsWithCollection,
  firstSweepStart,
  lastSweepStart,
  lastWholeSweepStart,
  reachOfOneSweep,
  reachOfTwoSweeps,
  sweepCount,
} from './collector';
export { doubtCount, DOUBTS, noteGap } from './gaps';
export { WITNESSES } from './note';
export {
  addUpPatterns,
  forgetPatterns,
  forgetSites,
  learnPatterns,
  PATTERNS,
  SIZE_CLASSES,
} from './meanings';
export { evidenceTable } from './sites';
export { sliceLength, startSlices } from './slices';
export { countSurvivors, isStillLive, listSpared, PERIODS, startCensus } from './survivors';
export { settleTallies, tallyCount } from './tallies';
export { finishTimeline, POINTS } from './timeline';
export { BATCH, TOTALS } from './totals';
export { PAGE_TIMES, pageCount, PAGES, SIZES, SMALL_SIZES } from './turnover';

// The live heap alone, for a caller that keeps its own totals.

const NO_SITE = -1;

function addressOf(low: u32, high: u32): u64 {
  return ((<u64>high) << 32) | (<u64>low);
}

/** Returns the site of the block that it removed, or -1. */
export function removeBlock(low: u32, high: u32): i32 {
  const address = addressOf(low, high);
  LiveHeap.remove(Regions.homeOf(address, false), address);
  return LiveHeap.size < 0 ? NO_SITE : LiveHeap.tally;
}

/** Returns the site of the block that it replaced, or -1. */
export function putBlock(low: u32, high: u32, site: u32, size: f64): i32 {
  const address = addressOf(low, high);
  Regions.makeRoom();
  LiveHeap.put(Regions.homeOf(address, true), address, site, size, 0);
  return LiveHeap.size < 0 ? NO_SITE : LiveHeap.tally;
}

export function removedSize(): f64 {
  return LiveHeap.size;
}
