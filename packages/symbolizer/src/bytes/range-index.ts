import { checkLimit, LIMITS } from './limits';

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

/** Address ranges, each with a number. They may overlap. All are added before the first search. */
export class RangeIndex {
  private starts: number[] = [];
  private ends: number[] = [];
  private values: number[] = [];
  private isSorted = true;
  /** The highest end at or before each range, which tells when a search can stop. */
  private reach?: number[];

  /** `tie` says which wins, of the ranges that start at one address. */
  constructor(private readonly tie: 'first added' | 'last added' = 'first added') {}

  add(start: number, end: number, value: number): void {
    const count = this.starts.length;
    checkLimit(LIMITS.ranges, count + 1);
    if (count > 0 && start <= this.starts[count - 1]) this.isSorted = false;
    this.starts.push(start);
    this.ends.push(end);
    this.values.push(value);
  }

  /** Of the ranges that hold the address, the one that starts last. */
  find(address: number): number | undefined {
    const reach = (this.reach ??= this.prepare());
    for (let at = floorIndex(this.starts, address); at >= 0 && reach[at] > address; at--) {
      if (this.ends[at] > address) return this.values[at];
    }
    return undefined;
  }

  private prepare(): number[] {
    if (!this.isSorted) {
      const { starts, ends, values } = this;
      const direction = this.tie === 'last added' ? 1 : -1;
      const order = starts
        .map((_, at) => at)
        .sort((a, b) => starts[a] - starts[b] || direction * (a - b));
      this.starts = order.map((at) => starts[at]);
      this.ends = order.map((at) => ends[at]);
      this.values = order.map((at) => values[at]);
    }
    let highest = -Infinity;
    return this.ends.map((end) => (highest = Math.max(highest, end)));
  }
}
