import { withRoom } from '@ljprof/symtab';
import { checkLimit } from './limits';

/** The last index from `low` up to `high` whose key is at most `key`, or `low - 1`. */
export function floorIndex(
  sorted: ArrayLike<number>,
  key: number,
  low = 0,
  high = sorted.length,
): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= key) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

interface SortedRanges {
  /** The range at each position. */
  readonly order: Int32Array;
  readonly starts: Float64Array;
  /** The highest end at or before each position, which tells when a search can stop. */
  readonly reach: Float64Array;
}

/** Address ranges, each with a number. They may overlap. */
export class RangeIndex {
  private count = 0;
  private starts = new Float64Array(8);
  private ends = new Float64Array(8);
  private values = new Float64Array(8);
  private sorted?: SortedRanges;

  /** `tie` says which wins, of the ranges that start at one address. */
  constructor(private readonly tie: 'first added' | 'last added' = 'first added') {}

  add(start: number, end: number, value: number): void {
    const range = this.count;
    if (range === this.starts.length) {
      this.starts = withRoom(this.starts, range + 1);
      this.ends = withRoom(this.ends, range + 1);
      this.values = withRoom(this.values, range + 1);
    }
    checkLimit('ranges', range + 1);
    this.starts[range] = start;
    this.ends[range] = end;
    this.values[range] = value;
    this.count++;
    this.sorted = undefined;
  }

  /** Of the ranges that hold the address, the one that starts last. */
  find(address: number): number | undefined {
    const { order, starts, reach } = (this.sorted ??= this.sort());
    for (let at = floorIndex(starts, address); at >= 0 && reach[at] > address; at--) {
      if (this.ends[order[at]] > address) return this.values[order[at]];
    }
    return undefined;
  }

  private sort(): SortedRanges {
    const direction = this.tie === 'last added' ? 1 : -1;
    const order = new Int32Array(this.count)
      .map((_, range) => range)
      .sort((a, b) => this.starts[a] - this.starts[b] || direction * (a - b));
    const starts = new Float64Array(this.count);
    const reach = new Float64Array(this.count);
    let highest = -Infinity;
    order.forEach((range, at) => {
      starts[at] = this.starts[range];
      reach[at] = highest = Math.max(highest, this.ends[range]);
    });
    return { order, starts, reach };
  }
}
