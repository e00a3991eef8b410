import { floorIndex } from '@ljprof/base';
import { checkLimit, LIMITS } from './limits';

/** Sorting costs about as much as this many passes, and most indexes are searched less often. It saves a lookup in Tarantool 10 to 20 ms. */
const SEARCHES_BEFORE_SORTING = 12;

interface SortedRanges {
  readonly starts: number[];
  /** The highest end at or before each range, which tells when a search can stop. */
  readonly reach: number[];
  /** Where each range is in `ranges`. */
  readonly places: number[];
}

/** Address ranges, each with a number. They may overlap. All are added before the first search. */
export class RangeIndex {
  /** The start and the end of each. */
  private readonly ranges: number[] = [];
  private readonly values: number[] = [];
  private searches = 0;
  private sorted: SortedRanges | undefined = undefined;

  /** `tie` says which wins, of the ranges that start at one address. */
  constructor(private readonly tie: 'first added' | 'last added' = 'first added') {}

  add(start: number, end: number, value: number): void {
    checkLimit(LIMITS.ranges, this.values.push(value));
    this.ranges.push(start, end);
  }

  /** Of the ranges that hold the address, the one that starts last. */
  find(address: number): number | undefined {
    if (this.searches < SEARCHES_BEFORE_SORTING) return this.scan(address);
    const { starts, reach, places } = (this.sorted ??= this.sort());
    for (let at = floorIndex(starts, address); at >= 0 && reach[at] > address; at--) {
      if (this.ranges[places[at] + 1] > address) return this.values[places[at] >> 1];
    }
    return undefined;
  }

  private scan(address: number): number | undefined {
    this.searches++;
    const { ranges } = this;
    let best = -1;
    for (let at = 0; at < ranges.length; at += 2) {
      const start = ranges[at];
      if (start > address || ranges[at + 1] <= address) continue;
      if (best < 0 || start > ranges[best] || (start === ranges[best] && this.tie === 'last added'))
        best = at;
    }
    return best < 0 ? undefined : this.values[best >> 1];
  }

  private sort(): SortedRanges {
    const { ranges } = this;
    const direction = this.tie === 'last added' ? 1 : -1;
    const places: number[] = [];
    for (let at = 0; at < ranges.length; at += 2) places.push(at);
    places.sort((a, b) => ranges[a] - ranges[b] || direction * (a - b));
    const starts: number[] = [];
    const reach: number[] = [];
    for (let at = 0; at < places.length; at++) {
      const end = ranges[places[at] + 1];
      starts.push(ranges[places[at]]);
      reach.push(at > 0 && reach[at - 1] > end ? reach[at - 1] : end);
    }
    return { starts, reach, places };
  }
}
