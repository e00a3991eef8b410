// The line of the program that allocated last before a suspect's blocks, which C or Tarantool's own Lua made.
import { floorIndex } from '@ljprof/base';

/** The kernel's notes, in order: from each time on, other code allocated after that site. Site 0 is none. */
export interface Calls {
  readonly times: Float64Array;
  readonly sites: Int32Array;
  /** How many blocks a site of the program allocated while notes were taken. */
  readonly watchedBlocks: (site: number) => number;
}

const FEWEST_CALLS = 4;
/** A library's site may work for two lines, but one that follows any line at all works for none of them. */
const LEAST_SHARE_OF_CALLS = 0.4;
/** A busy line is often the last before another fiber runs, but most of its blocks are followed by nothing. */
const MOST_BLOCKS_FOR_A_CALL = 32;
/** A birth is kept to 24 bits, and rounded down. */
const BIRTH_ERROR = 2 ** -22;

/** Takes the kernel's list of spared blocks. Times are in bytes allocated. */
export class Callers {
  private readonly callsOfSite = new Map<number, Set<number>>();

  /** `sites` are those that will be asked about. */
  constructor(
    private readonly calls: Calls,
    sites: readonly number[],
  ) {
    for (const site of sites) this.callsOfSite.set(site, new Set());
  }

  add(site: number, birth: number): void {
    const own = this.callsOfSite.get(site);
    if (!own) return;
    const call = floorIndex(this.calls.times, birth * (1 + BIRTH_ERROR));
    if (this.calls.sites[call] > 0) own.add(call);
  }

  callerOf(sites: readonly number[]): number | undefined {
    const calls = sites.flatMap((site) => [...(this.callsOfSite.get(site) ?? [])]);
    const votes = new Map<number, number>();
    for (const call of calls) {
      const caller = this.calls.sites[call];
      votes.set(caller, (votes.get(caller) ?? 0) + 1);
    }
    const [caller] = [...votes]
      .filter(([, count]) => count >= Math.max(FEWEST_CALLS, LEAST_SHARE_OF_CALLS * calls.length))
      .filter(([site, count]) => this.calls.watchedBlocks(site) <= MOST_BLOCKS_FOR_A_CALL * count)
      .sort((a, b) => b[1] - a[1]);
    return caller?.[0];
  }
}
