import { HeapEvent } from '../decode/heap-event';
import { resolveSite } from './host';
import { giveBack, take } from './pool';

/** A site's running totals. src/heap/kernel.ts reads this layout. */
@unmanaged
export class Site {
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
  longestLifetime: f64;
  largestSize: f64;
  largestSizeTime: f64;
  survivedBytes: f64;
  survivedBlocks: f64;
  oldestSurvivorAge: f64;
  // Survivors' bytes for each period of birth follow.
}

export const PERIODS: u32 = 5;
const SITE_BYTES: u32 = 192;

/** A recent answer of `resolveSite`. */
@unmanaged
class Recent {
  site: u64;
  line: u32;
  source: u32;
  index: u32;
  /** The address of the entry that was filled before this one. */
  earlier: usize;
}

const RECENT_BITS: u32 = 11;
const RECENT = memory.data(<i32>(offsetof<Recent>() << RECENT_BITS), 8);

let lastFilled: usize = 0;
let capacity: u32 = 16;
let totals = take(capacity * SITE_BYTES);

export class Sites {
  @inline static at(index: u32): Site {
    return changetype<Site>(totals + index * SITE_BYTES);
  }

  @inline static indexOf(event: HeapEvent): u32 {
    const hash = (((<u32>event.site) ^ (event.line << 20)) * 0x9e3779b1) >> (32 - RECENT_BITS);
    const recent = changetype<Recent>(RECENT + hash * offsetof<Recent>());
    const source = event.header >> 2;
    const differences =
      (recent.site ^ event.site) | (<u64>((recent.line ^ event.line) | (recent.source ^ source)));
    if (differences !== 0) Sites.resolve(event, recent);
    return recent.index;
  }

  static resolve(event: HeapEvent, recent: Recent): void {
    if (recent.source === 0) {
      recent.earlier = lastFilled;
      lastFilled = changetype<usize>(recent);
    }
    recent.site = event.site;
    recent.line = event.line;
    recent.source = event.header >> 2;
    recent.index = resolveSite(recent.source, <i32>event.site, <i32>(event.site >> 32), event.line);
    siteTotals(recent.index + 1);
  }
}

/** The address of the sites' totals, with room for that many. */
export function siteTotals(count: u32): usize {
  while (count > capacity) {
    const bytes = capacity * SITE_BYTES;
    const larger = take(2 * bytes);
    memory.copy(larger, totals, bytes);
    giveBack(totals, bytes);
    totals = larger;
    capacity *= 2;
  }
  return totals;
}

/** Call it when a symbol changes. */
export function forgetRecentSites(): void {
  for (; lastFilled !== 0; lastFilled = changetype<Recent>(lastFilled).earlier) {
    changetype<Recent>(lastFilled).source = 0;
  }
}
