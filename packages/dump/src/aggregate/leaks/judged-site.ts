// The evidence on one site.
import type { Births } from './births';
import type { GrownBlock } from './grown-blocks';
import type { Rise } from './rising-sizes';
import type { Holding } from './turnover';

/** A site's live blocks, less those that grew. */
export interface Census extends Births {
  readonly survivedBytes: number;
  readonly largestSurvivor: number;
  /** Of those that at least one sweep has spared. */
  readonly sparedBytes: number;
  readonly sparedBlocks: number;
  /** How many of them have the size of a boxed pointer. */
  readonly pointers: number;
  readonly sizes: Holding['sizes'];
}

/** All the sites of one name, as one line can lie in two functions. */
export interface JudgedSite {
  readonly sites: readonly number[];
  readonly liveBytes: number;
  readonly survivedBytes: number;
  readonly survivedBlocks: number;
  readonly census?: Census;
  /** Only the largest few. */
  readonly grown: readonly GrownBlock[];
  /** What its live bytes gained from the middle third of the recording to the last, without the garbage. */
  readonly floorRise: () => number;
  /** In bytes, of those that grew here and were later collected. */
  readonly largestDeadTable: number;
  /** Of the survivors: the hash parts of old tables, which were rehashed at the same size. */
  readonly rebuiltBytes: number;
  readonly rise?: Rise;
}
