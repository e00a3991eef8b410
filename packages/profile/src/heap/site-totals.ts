import { withRoom } from '@ljprof/symtab';

export const enum Total {
  AllocatedBytes,
  AllocatedBlocks,
  LiveBytes,
  LiveBlocks,
  /** Live bytes at the heap's peak, valid if `PeakSeen` is the current peak. */
  PeakBytes,
  PeakSeen,
  ShortLivedBytes,
  ShortLivedBlocks,
  Count,
}

/** Running totals for each site, side by side so that one event touches one cache line. */
export class SiteTotals {
  values = new Float64Array(256 * Total.Count);
  /** Of the blocks that each site allocated. */
  squaredSizes = new Float64Array(256);

  get(site: number, total: Total): number {
    return this.values[site * Total.Count + total];
  }

  reserve(sites: number): void {
    this.values = withRoom(this.values, sites * Total.Count);
    this.squaredSizes = withRoom(this.squaredSizes, sites);
  }
}
