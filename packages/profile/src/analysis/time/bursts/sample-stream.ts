import type { Order } from '../../../model/profile';
import { END, type FunctionLists } from './function-lists';

const EXPLAINED = -1;

/** Some entries of an order, from `first` up to but not including `end`. */
export interface Window {
  readonly first: number;
  readonly end: number;
}

export function overlapOf(a: Window, b: Window): number {
  return Math.max(0, Math.min(a.end, b.end) - Math.max(a.first, b.first));
}

/** The samples of a window. */
export interface WindowTally {
  readonly samples: number;
  /** By function. */
  readonly hits: Float64Array;
  /** By function, the sum over its samples of how many functions were inside it. */
  readonly heights: Float64Array;
  /** By function, a hash of its rows, which is the same for functions that always run together. */
  readonly company: Int32Array;
}

/** The samples of a recording in order, less those that a burst has explained. */
export class SampleStream {
  /** The row of each entry, or `EXPLAINED`. */
  row: Int32Array;
  /** The samples of each entry. Without them, each has one. */
  readonly counts?: Float64Array;
  /** All 0 between tallies. */
  private readonly ofRow: Float64Array;

  constructor(
    readonly order: Order,
    readonly lists: FunctionLists,
  ) {
    this.row = order.row;
    this.counts = order.values?.samples;
    this.ofRow = new Float64Array(lists.first.length);
  }

  samplesAt(entry: number): number {
    return this.row[entry] === EXPLAINED ? 0 : (this.counts?.[entry] ?? 1);
  }

  /** Entries at one position are a moment: their order means nothing, so no window parts them. */
  endOfMoment(entry: number): number {
    const { position } = this.order;
    let end = entry + 1;
    while (position && end < position.length && position[end] === position[entry]) end++;
    return end;
  }

  startOfMoment(entry: number): number {
    const { position } = this.order;
    while (position && entry > 0 && position[entry - 1] === position[entry]) entry--;
    return entry;
  }

  tally({ first, end }: Window, row = this.row): WindowTally {
    const { lists, ofRow, counts } = this;
    const rows: number[] = [];
    for (let entry = first; entry < end; entry++) {
      const each = row[entry];
      const samples = counts ? counts[entry] : 1;
      if (each === EXPLAINED || samples === 0) continue;
      if (ofRow[each] === 0) rows.push(each);
      ofRow[each] += samples;
    }
    const hits = new Float64Array(lists.functions.length);
    const heights = new Float64Array(lists.functions.length);
    const company = new Int32Array(lists.functions.length);
    const lastRow = new Int32Array(lists.functions.length).fill(END);
    let sum = 0;
    for (const each of rows) {
      let height = 0;
      for (let link = lists.first[each]; link !== END; link = lists.next[link], height++) {
        const current = lists.function[link];
        if (lastRow[current] === each) continue;
        lastRow[current] = each;
        hits[current] += ofRow[each];
        heights[current] += height * ofRow[each];
        company[current] = Math.imul(company[current] ^ (each + 1), 0x9e3779b1) + 1;
      }
      sum += ofRow[each];
      ofRow[each] = 0;
    }
    return { samples: sum, hits, heights, company };
  }

  isIn(entry: number, wanted: number): boolean {
    const { first, next, function: functionOf } = this.lists;
    let link = first[this.order.row[entry]];
    while (link !== END && functionOf[link] !== wanted) link = next[link];
    return link !== END;
  }

  /** Takes out the samples that a function has in a window. */
  explain({ first, end }: Window, culprit: number): void {
    if (this.row === this.order.row) this.row = this.row.slice();
    for (let entry = first; entry < end; entry++) {
      if (this.isIn(entry, culprit)) this.row[entry] = EXPLAINED;
    }
  }
}
