import { LjprofError } from '@ljprof/base';
import type { SiteNote, Trend } from '../../model/heap-summary';
import type { Profile } from '../../model/profile';
import { siteTotals } from '../tree/site-totals';
import { findSuspects, type Suspect } from './suspects';

/** The live blocks of one site that outlived the collector. */
export interface Leak {
  /** The site's. */
  readonly name: string;
  /** Of those blocks. */
  readonly bytes: number;
  /** How many they are. */
  readonly blocks: number;
  /** A merged profile has none, so there it is `unknown`. */
  readonly trend: Trend;
  /** Why it is no suspect, where that can be told. */
  readonly note?: SiteNote;
}

/** The verdict on a memory profile. */
export interface Leaks {
  /** False if the recording, or one of several, is too short to tell a leak from garbage. */
  readonly conclusive: boolean;
  /** In the order in which to look. Empty if nothing is suspected. */
  readonly suspects: readonly Suspect[];
  /** All that outlived the collector, leak or not, largest first. */
  readonly sites: readonly Leak[];
}

/** How to judge a memory profile. */
export interface LeakOptions {
  /**
   * Says that the recording ends with a full collection, so that `sites` lists all live blocks. It is
   * needed only where that collection freed too little to be seen. For `suspects`, say so in reading.
   */
  readonly collected?: boolean;
}

/** Whether every recording in a profile can tell a leak from garbage. Folded text is taken at its word. */
export function isConclusive({ leaks }: Profile): boolean {
  return leaks?.recordings.every(({ conclusive }) => conclusive) ?? true;
}

/** What leaks in a memory profile, and all else that outlived the collector. */
export function findLeaks(profile: Profile, { collected = false }: LeakOptions = {}): Leaks {
  if (profile.kind !== 'memory') {
    throw new LjprofError(
      'mixed-kinds',
      'leaks are found in a memory profile, and this is a CPU profile; make one with `ljprof record --memory`',
    );
  }
  const { heap, frames } = profile;
  const histories = new Map(heap?.sites.map((history) => [frames[history.frame].name, history]));
  const blocks = new Map(
    siteTotals(profile, collected ? 'inuse_objects' : 'survived_objects').map(({ frame, self }) => [
      frame.name,
      self,
    ]),
  );
  const sites = siteTotals(profile, collected ? 'inuse_space' : 'survived_space').map(
    ({ frame: { name }, self }): Leak => {
      const { trend = 'unknown', note } = histories.get(name) ?? {};
      return { name, bytes: self, blocks: blocks.get(name) ?? 0, trend, ...(note && { note }) };
    },
  );
  return { conclusive: collected || isConclusive(profile), suspects: findSuspects(profile), sites };
}
