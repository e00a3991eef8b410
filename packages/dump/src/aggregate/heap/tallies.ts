// The kernel's tallies, as a profile's values and order.
import type { Metric, Order, Profile } from '@ljprof/profile';
import { type HeapKernel, Records } from './kernel';
import { TallyField, TallySize } from './kernel.generated';

/** How much of the heap was followed. Each depth measures what the one before does, and more. */
export const enum Depth {
  Allocations,
  LiveBlocks,
  Analysis,
}

const FIELDS: readonly (readonly [Metric, TallyField, Depth])[] = [
  ['alloc_space', TallyField.AllocatedBytes, Depth.Allocations],
  ['alloc_objects', TallyField.AllocatedBlocks, Depth.Allocations],
  ['inuse_space', TallyField.LiveBytes, Depth.LiveBlocks],
  ['inuse_objects', TallyField.LiveBlocks, Depth.LiveBlocks],
  ['peak_space', TallyField.PeakBytes, Depth.Analysis],
  ['survived_space', TallyField.SurvivedBytes, Depth.Analysis],
  ['survived_objects', TallyField.SurvivedBlocks, Depth.Analysis],
  ['shortlived_space', TallyField.ShortLivedBytes, Depth.Analysis],
  ['shortlived_objects', TallyField.ShortLivedBlocks, Depth.Analysis],
];

/** There is a row for each site that allocated. */
export class Tallies {
  readonly siteOfRow: Int32Array;
  private readonly records: Records;
  private readonly rowOfTally: Int32Array;

  constructor(
    private readonly kernel: HeapKernel,
    siteCount: number,
    private readonly depth: Depth,
  ) {
    const records = (this.records = new Records(kernel, kernel.settleTallies(), TallySize.Bytes));
    const rowOfTally = (this.rowOfTally = new Int32Array(kernel.tallyCount()));
    const siteOf = (tally: number): number =>
      records.double(TallyField.AllocatedBlocks, tally) > 0
        ? records.integer(TallyField.Site, tally)
        : -1;
    // First a mark on each site that allocated, and then its row.
    const rowOfSite = new Int32Array(siteCount);
    for (let tally = 0; tally < rowOfTally.length; tally++) {
      if (siteOf(tally) >= 0) rowOfSite[siteOf(tally)] = 1;
    }
    const siteOfRow = new Int32Array(siteCount);
    let rows = 0;
    for (let site = 0; site < siteCount; site++) {
      if (rowOfSite[site] === 1) siteOfRow[(rowOfSite[site] = rows++)] = site;
    }
    this.siteOfRow = siteOfRow.subarray(0, rows);
    for (let tally = 0; tally < rowOfTally.length; tally++)
      rowOfTally[tally] = siteOf(tally) < 0 ? -1 : rowOfSite[siteOf(tally)];
  }

  /** A value for each row. */
  sum(field: TallyField): Float64Array {
    const { records, rowOfTally } = this;
    const sums = new Float64Array(this.siteOfRow.length);
    for (let tally = 0; tally < rowOfTally.length; tally++) {
      const value = records.double(field, tally);
      // Pages of zeros that are never written take no memory.
      if (value !== 0 && rowOfTally[tally] >= 0) sums[rowOfTally[tally]] += value;
    }
    return sums;
  }

  values(): Profile['values'] {
    return this.byMetric((field) => this.sum(field));
  }

  /** Only where the kernel kept slices. `length` is the bytes allocated. */
  order(length: number): Order {
    const { records, rowOfTally: row } = this;
    const resolution = this.kernel.sliceLength();
    const column = (valueOf: (tally: number) => number): Float64Array =>
      new Float64Array(row.length).map((_, tally) => valueOf(tally));
    return {
      axis: 'bytes',
      length,
      from: 0,
      to: length,
      resolution,
      row,
      position: column((tally) => records.integer(TallyField.Slice, tally) * resolution),
      values: this.byMetric((field) => column((tally) => records.double(field, tally))),
    };
  }

  private byMetric(columnOf: (field: TallyField) => Float64Array): Profile['values'] {
    const measured = FIELDS.filter(([, , depth]) => depth <= this.depth);
    return Object.fromEntries(measured.map(([metric, field]) => [metric, columnOf(field)]));
  }
}
