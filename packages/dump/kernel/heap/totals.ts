import { BATCH_SIZE, HeapEvent } from '../shared';

/** Of the whole recording. */
@unmanaged
export class Totals {
  /** Takes what `Homes.fetch` reads, so that the reads are not optimized away. */
  unused: f64;
  allocations: f64;
  frees: f64;
  reallocations: f64;
  /** Also the clock: a dump has no other. */
  allocatedBytes: f64;
  freedBytes: f64;
  liveBytes: f64;
  liveBlocks: f64;
  peakLiveBytes: f64;
  peakTime: f64;
  earlierFrees: f64;
  earlierFreedBytes: f64;

  /** The address of an `Amount`. */
  @inline get live(): usize {
    return changetype<usize>(this) + offsetof<Totals>('liveBytes');
  }
}

export const BATCH = memory.data(<i32>(BATCH_SIZE * offsetof<HeapEvent>()), 16);
export const TOTALS = memory.data(<i32>offsetof<Totals>(), 64);
export const totals = changetype<Totals>(TOTALS);
