// Follows the heap through a batch of events.
import { HeapEvent } from '../shared';
import { Calls } from './calls';
import { Collector } from './collector';
import { Growths } from './growth';
import { FIRST_EVENT, Homes } from './homes';
import { addUpPatterns, Meaning, Meanings, Role } from './meanings';
import { Slices } from './slices';
import { Step } from './steps';
import { recordPoint } from './timeline';
import { BATCH, totals } from './totals';
import { ANALYSES } from './variant';

/** Up to this many blocks stay in the processor's caches, and there is nothing to fetch ahead. */
const CACHED_BLOCKS: f64 = 16384;

let nextPointTime: f64 = 0;
/** That, the end of the slice or the next watch for calls, whichever comes first. */
let nextPause: f64 = 0;

function pause(): void {
  const now = totals.allocatedBytes;
  if (now >= nextPointTime) nextPointTime = recordPoint();
  if (now >= Slices.end) {
    // Joining slices gives the tallies new numbers.
    if (Slices.mustJoin(now)) addUpPatterns();
    Slices.moveTo(now);
    Meanings.stamp++;
  }
  if (now >= Calls.next) Calls.watch(now);
  nextPause = min(min(nextPointTime, Slices.end), Calls.next);
}

/** All but allocations and the VM's own frees. */
function followOther(event: HeapEvent, meaning: Meaning): void {
  if (meaning.allocates) {
    if (meaning.role === Role.NewBlock) Step.resize(event, meaning);
    else Step.countAllocation(event, meaning);
    if (ANALYSES && totals.allocatedBytes >= nextPause) pause();
  } else {
    meaning.count += meaning.one;
    if (meaning.role !== Role.Void) Step.release(event, meaning);
    Step.followsAllocation = false;
  }
}

export function follow(count: u32): void {
  Homes.find(HeapEvent.at(BATCH, count));
  if (totals.liveBlocks > CACHED_BLOCKS) Homes.fetch();
  for (let event = FIRST_EVENT; event !== Homes.end; event = event.next) {
    const meaning = Meanings.at(event.pattern);
    if (meaning.role === Role.Allocation) {
      const birth = totals.allocatedBytes;
      Step.countAllocation(event, meaning);
      Step.allocate(event, meaning, birth);
      if (!ANALYSES) continue;
      totals.allocations += meaning.one;
      if (meaning.isInternal) {
        Collector.vmAllocated();
        Growths.vmAllocated();
      } else {
        Collector.programAllocated(meaning.size);
      }
      if (totals.allocatedBytes >= nextPause) pause();
    } else if (meaning.role === Role.InternalFree) {
      meaning.count += meaning.one;
      Step.freeInternally(event, meaning);
      if (ANALYSES) Step.followsAllocation = false;
    } else {
      followOther(event, meaning);
    }
  }
}

/** In place of `follow`, where no live block is wanted. */
export function countAllocations(count: u32): void {
  const end = HeapEvent.at(BATCH, count);
  for (let event = FIRST_EVENT; event !== end; event = event.next) {
    const meaning = Meanings.at(event.pattern);
    if (meaning.stamp !== Meanings.stamp) Meanings.refresh(event.pattern);
    meaning.count += meaning.one;
  }
}
