/** The course of a recording. A dump has no clock, so time is counted in bytes allocated. */
export interface HeapTimeline {
  /** The time of each point, from 0 to the end of the recording. There are at most 257. */
  readonly time: readonly number[];
  /** Live bytes at each point. */
  readonly live: readonly number[];
  /** The moment when the heap was largest, which may lie between two points. */
  readonly peak: { readonly time: number; readonly live: number };
}

/** `growing` keeps gaining live bytes; `levelled` has stopped, as a bounded cache does. */
export type Trend = 'growing' | 'levelled' | 'unknown';

/**
 * Why a site that holds memory is no suspect.
 * - `slowing`: it keeps ever fewer new blocks, as a cache does that is filling.
 * - `turnover`: old blocks are freed as fast as new ones are kept, as in a ring.
 * - The others are the VM's own blocks, charged to whichever line made them grow.
 */
export type SiteNote =
  'slowing' | 'turnover' | 'string-table' | 'string-buffer' | 'finalizer-table';

/** The course of all the sites that have one name. */
export interface SiteHistory {
  /** An index into `Profile.frames`. */
  readonly frame: number;
  /** The trend of the site's blocks that outlived the collector. */
  readonly trend: Trend;
  /** Why it is no suspect, where that can be told. */
  readonly note?: SiteNote;
  /** Live bytes at each point of the timeline. Only the top sites have them. */
  readonly live?: readonly number[];
}

/** The blocks that are larger than those of the class before, and at most `maxSize` bytes. */
export interface SizeClass {
  /** A power of two. */
  readonly maxSize: number;
  readonly blocks: number;
  /** The sum of their sizes. */
  readonly bytes: number;
}

/** How `survived_space` was told from garbage. */
export interface LeakVerdict {
  /** False if the recording is too short to tell; `survived_space` is then 0. */
  readonly conclusive: boolean;
  /**
   * - `collection`: the recording ends with a full collection, so all that is live survived.
   * - `age`: live blocks survived if they are older than `minimumAge`.
   * - `none`: the collector did too little to tell.
   */
  readonly method: 'collection' | 'age' | 'none';
  /** In bytes allocated. */
  readonly minimumAge: number;
}

/** The Lua heap of one process, over its recording. */
export interface HeapSummary {
  readonly timeline: HeapTimeline;
  /** The sites with survivors, and the top sites by the other metrics. */
  readonly sites: readonly SiteHistory[];
  /** By powers of two, smallest first. */
  readonly sizes: readonly SizeClass[];
  /** How survivors were told from garbage. */
  readonly leaks: LeakVerdict;
}
