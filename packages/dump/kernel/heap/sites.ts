import { Pattern } from '../shared';
import { enlarged, nextCapacity, take } from '../shared/pool';
import { resolveSite } from './host';
import { Tallies } from './tallies';
import { ANALYSES } from './variant';

/** What analysis needs of a site at every pattern. */
@unmanaged
export class Site {
  /** Its latest tally. */
  tally: u32;
  /** That tally's slice plus one, or 0. */
  tallySlice: u32;
  liveBytes: f64;
}

/** What else it keeps. Most sites never have any, and their pages then cost nothing. */
@unmanaged
export class Evidence {
  /** Its blocks that were freed after one sweep had spared them, and after two had. */
  sparedDeaths: u32;
  lateDeaths: u32;
  /** The address of its `SizeRecord`s, or 0. */
  sizeRecords: usize;
  /** Its blocks that were large enough for those. */
  largeBlocks: u32;
  /** From the end of the recording: the address of its `Census`, or 0. */
  census: usize;
  liveBlocks: u32;
  /** The size of the largest of its blocks that grew by doubling, and that were then freed or cut down. */
  largestDeadTable: f64;
  /** The hash parts from before the recording that it rebuilt at the same size. */
  rebuiltBytes: f64;
  /** For `Calls`: whose code it is, and how many blocks it allocated while they were watched. */
  whose: u32;
  watchedBlocks: u32;
}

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
let table = take(capacity * offsetof<Site>());
let evidence = take(capacity * offsetof<Evidence>());

export class Sites {
  /** One more than the highest index so far. */
  static count: u32 = 1;

  @inline static at(index: u32): Site {
    return changetype<Site>(table + index * offsetof<Site>());
  }

  @inline static evidenceOf(index: u32): Evidence {
    return changetype<Evidence>(evidence + index * offsetof<Evidence>());
  }

  @inline static indexOf(pattern: Pattern): u32 {
    const hash = (((<u32>pattern.site) ^ (pattern.line << 20)) * 0x9e3779b1) >> (32 - RECENT_BITS);
    const recent = changetype<Recent>(RECENT + hash * offsetof<Recent>());
    const source = pattern.header >> 2;
    const differences =
      (recent.site ^ pattern.site) |
      (<u64>((recent.line ^ pattern.line) | (recent.source ^ source)));
    if (differences !== 0) Sites.resolve(pattern, recent);
    return recent.index;
  }

  static forgetRecent(): void {
    for (; lastFilled !== 0; lastFilled = changetype<Recent>(lastFilled).earlier)
      changetype<Recent>(lastFilled).source = 0;
  }

  private static resolve(pattern: Pattern, recent: Recent): void {
    if (recent.source === 0) {
      recent.earlier = lastFilled;
      lastFilled = changetype<usize>(recent);
    }
    recent.site = pattern.site;
    recent.line = pattern.line;
    recent.source = pattern.header >> 2;
    recent.index = resolveSite(
      recent.source,
      <i32>pattern.site,
      <i32>(pattern.site >> 32),
      pattern.line,
    );
    Sites.count = max(Sites.count, recent.index + 1);
    if (ANALYSES) makeRoom(Sites.count);
    else while (Tallies.count <= recent.index) Tallies.add(Tallies.count, 0);
  }
}

function makeRoom(count: u32): void {
  for (; count > capacity; capacity = nextCapacity(capacity)) {
    table = enlarged(table, capacity, offsetof<Site>());
    evidence = enlarged(evidence, capacity, offsetof<Evidence>());
  }
}

/** Its address, with room for that many sites. */
export function evidenceTable(count: u32): usize {
  makeRoom(count);
  return evidence;
}
