import { formatCount } from '@ljprof/base';

/** A damaged stretch of a dump, after which reading went on. */
export interface Gap {
  readonly offset: number;
  readonly end: number;
  readonly cause: string;
  readonly isInSymtab: boolean;
}

const MOST_LISTED = 5;

/** The stretches that were skipped in one recording. */
export class SkippedGaps {
  readonly listed: Gap[] = [];
  private count = 0;
  private bytes = 0;

  add(gap: Gap): void {
    if (this.count++ < MOST_LISTED) this.listed.push(gap);
    this.bytes += gap.end - gap.offset;
  }

  describe(): string {
    const { listed, count } = this;
    const ranges = listed.map(({ offset, end }) => `${offset} to ${end}`).join(', ');
    const more = count > listed.length ? ` and ${count - listed.length} more` : '';
    const doubt = listed[0].isInSymtab
      ? '. Some symbols are lost, so a function may be [unknown], and a native frame of a sample may have the name of its neighbour'
      : '';
    return `the dump is damaged at byte ${listed[0].offset}: ${listed[0].cause}; bytes ${ranges}${more} were skipped (${formatCount(this.bytes)} in all), and reading went on${doubt}`;
  }
}
