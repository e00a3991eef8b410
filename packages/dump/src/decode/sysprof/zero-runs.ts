const SECTOR = 512;
/** The event that a hole begins in takes up to this many of its zeros for its own fields. */
export const TAKEN_ZEROS = 4;
/** A shorter run of zeros is never a hole. */
export const SHORTEST_HOLE = 8;
/** A run is buffered until it ends. This many zeros are two hours of empty samples at 1 ms. */
export const LONGEST_RUN = 16 * 2 ** 20;
/** While Lua runs, a dump has no more than four empty samples in a row, and the header of the next. */
const LONGEST_BUSY_RUN = 9;
/** This many bytes of events, about a hundred samples, show whether a dump has longer ones. */
const TELLING_BYTES = 1024;
/** A run of this length is too much of a recording to drop for its length alone. */
const SHORTEST_PAUSE = 256;

/** A run of zeros that starts where an event should. */
export interface ZeroRun {
  readonly length: number;
  /** Whether the event before it, or the one after it, is broken. */
  readonly cutsEvent: boolean;
  /** The length of the events before it. */
  readonly bytesBefore: number;
  /** Whether nothing comes after it, not even the end mark. */
  readonly endsFile: boolean;
}

/**
 * Two zeros are an `INTERP` sample with no host frames, so a zeroed sector reads as 256 samples.
 * This tells such a hole from real samples, by the recording's earlier runs of zeros.
 */
export class ZeroRuns {
  private longest = 0;

  /** Real dumps seldom have even two empty samples in a row. */
  private get unusualLength(): number {
    return Math.max(32, 4 * this.longest);
  }

  /** The length from which a run is a hole among host stacks, where an empty sample is rare. */
  limitAmongHostStacks(isRealDump: boolean): number {
    return Math.min(SECTOR - TAKEN_ZEROS, Math.max(isRealDump ? 0 : 128, this.unusualLength));
  }

  /**
   * Mode L may have empty samples for as long as no Lua runs. So a run that is far longer than the others
   * must also look like damage: it is a short one in a dump that has had no pause, it ends the file, or its
   * length is that of whole sectors.
   */
  isHoleInModeL({ length, cutsEvent, bytesBefore, endsFile }: ZeroRun): boolean {
    if (cutsEvent || length >= LONGEST_RUN) return true;
    if (length < this.unusualLength) return false;
    const hasHadNoPause = bytesBefore >= TELLING_BYTES && this.longest <= LONGEST_BUSY_RUN;
    if (hasHadNoPause && length < SHORTEST_PAUSE) return true;
    // Real empty samples may lie beside the sectors.
    const beside = 2 * TAKEN_ZEROS + Math.min(this.longest, 16);
    const zeros = length + TAKEN_ZEROS;
    return (endsFile && bytesBefore > 0) || (zeros >= SECTOR && zeros % SECTOR <= beside);
  }

  accept(length: number): void {
    this.longest = Math.max(this.longest, length);
  }
}
