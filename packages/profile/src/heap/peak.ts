import { type SiteTotals, Total } from './site-totals';

/**
 * Each site's live bytes at the first moment when the heap was largest. A new peak copies nothing:
 * a site's bytes at the peak are its live bytes until they next change, and are saved only then.
 */
export class Peak {
  time = 0;
  live = 0;

  constructor(private readonly totals: SiteTotals) {}

  reach(time: number, live: number): void {
    this.time = time;
    this.live = live;
  }

  /** Call it before a site's live bytes change, and for every site at the end. */
  settle(site: number): void {
    const { values } = this.totals;
    const at = site * Total.Count;
    // Each peak is higher than the last, so its height identifies it.
    if (values[at + Total.PeakSeen] === this.live) return;
    values[at + Total.PeakSeen] = this.live;
    values[at + Total.PeakBytes] = values[at + Total.LiveBytes];
  }
}
