import { enlarged, nextCapacity, take } from '../shared/pool';
import { Amount } from './amount';
import { totals } from './totals';
import { ANALYSES } from './variant';

/**
 * The metrics of the blocks that one site allocated in one slice of the recording. Without analysis
 * there is one slice, and a tally has its site's index.
 */
@unmanaged
export class Tally {
  site: u32;
  slice: u32;
  allocatedBytes: f64;
  allocatedBlocks: f64;
  squaredSizes: f64;
  liveBytes: f64;
  liveBlocks: f64;
  /** Its live bytes at the heap's peak, if `peakSeen` is the height of the current peak. */
  peakBytes: f64;
  peakSeen: f64;
  shortLivedBytes: f64;
  shortLivedBlocks: f64;
  survivedBytes: f64;
  survivedBlocks: f64;

  /**
   * A new peak copies nothing: a tally's bytes at the peak are saved when they next change. Each
   * peak is higher than the last, so its height identifies it.
   */
  @inline savePeak(): void {
    // Floats take two branches to compare.
    if (reinterpret<u64>(this.peakSeen) === reinterpret<u64>(totals.peakLiveBytes)) return;
    this.peakSeen = totals.peakLiveBytes;
    this.peakBytes = this.liveBytes;
  }

  /** The addresses of three `Amount`s. */
  @inline get live(): usize {
    return changetype<usize>(this) + offsetof<Tally>('liveBytes');
  }

  @inline get shortLived(): usize {
    return changetype<usize>(this) + offsetof<Tally>('shortLivedBytes');
  }

  @inline get survived(): usize {
    return changetype<usize>(this) + offsetof<Tally>('survivedBytes');
  }

  @inline addAllocations(amount: v128, squaredSizes: f64): void {
    Amount.add(changetype<usize>(this) + offsetof<Tally>('allocatedBytes'), amount);
    this.squaredSizes += squaredSizes;
  }

  /** Both must have saved their peaks. */
  absorb(other: Tally): void {
    for (let at = offsetof<Tally>('allocatedBytes'); at < offsetof<Tally>(); at += 8) {
      const sum = changetype<usize>(this) + at;
      store<f64>(sum, load<f64>(sum) + load<f64>(changetype<usize>(other) + at));
    }
    this.peakSeen = other.peakSeen;
  }
}

let capacity: u32 = 16;
let table = take(capacity * offsetof<Tally>());

export class Tallies {
  static count: u32 = 0;

  @inline static at(index: u32): Tally {
    return changetype<Tally>(table + index * offsetof<Tally>());
  }

  /** Returns its index. */
  static add(site: u32, slice: u32): u32 {
    if (Tallies.count === capacity) {
      table = enlarged(table, capacity, offsetof<Tally>());
      capacity = nextCapacity(capacity);
    }
    const tally = Tallies.at(Tallies.count);
    memory.fill(changetype<usize>(tally), 0, offsetof<Tally>());
    tally.site = site;
    tally.slice = slice;
    return Tallies.count++;
  }
}

export function tallyCount(): u32 {
  return Tallies.count;
}

/** The address of the tallies, each with its true `peakBytes`. */
export function settleTallies(): usize {
  for (let index: u32 = 0; ANALYSES && index < Tallies.count; index++) Tallies.at(index).savePeak();
  return table;
}
