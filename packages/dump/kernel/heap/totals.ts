import { BATCH_SIZE, HeapEvent } from '../shared';

/** Of the whole recording. */
@unmanaged
export class Totals {
  /** Takes what `fetchAhead` reads, so that the reads are not optimized away. */
  unused: f64;
  // In the order of their headers' low bits.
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

  @inline countEvent(header: u32): void {
    const counter = changetype<usize>(this) + 8 * (header & 3);
    store<f64>(counter, load<f64>(counter) + 1);
  }
}

export const BATCH = memory.data(<i32>(BATCH_SIZE * offsetof<HeapEvent>()), 8);
export const TOTALS = memory.data(<i32>offsetof<Totals>(), 8);
export const totals = changetype<Totals>(TOTALS);
