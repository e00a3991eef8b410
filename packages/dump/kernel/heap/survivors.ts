import { LiveHeap } from './live-heap';
import { Regions } from './regions';
import { PERIODS, Site, Sites } from './sites';

/** V8 optimizes WebAssembly only between calls, so one long call would run slowly to its end. */
const SLOTS_IN_A_CALL: u32 = 64;

/**
 * Adds some of the live blocks that were born by `horizon` to their sites' survivors. Returns the
 * `first` of the next call, or 0 when all are counted.
 */
export function countSurvivors(horizon: f64, now: f64, first: u32): u32 {
  const end = min(first + SLOTS_IN_A_CALL, Regions.slotCount);
  // Births start at -1, for a block from before the recording.
  const periodsPerByte = <f64>PERIODS / (horizon + 2);
  for (let slot = first; slot < end; slot++) {
    const region = Regions.slot(slot);
    for (let index: u32 = 0; region.blocks > 0 && index <= region.mask; index++) {
      const entry = region.entry(index);
      if (entry.key === 0 || entry.birth > horizon) continue;
      LiveHeap.read(entry);
      const site = Sites.at(LiveHeap.site);
      site.survivedBytes += LiveHeap.size;
      site.survivedBlocks++;
      site.oldestSurvivorAge = max(site.oldestSurvivorAge, now - LiveHeap.birth);
      const period = min(PERIODS - 1, <u32>((LiveHeap.birth + 1) * periodsPerByte));
      const sum = changetype<usize>(site) + offsetof<Site>() + 8 * period;
      store<f64>(sum, load<f64>(sum) + LiveHeap.size);
    }
  }
  return end < Regions.slotCount ? end : 0;
}
