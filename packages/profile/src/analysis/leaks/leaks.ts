import { LjprofError } from '@ljprof/base';
import type { SiteNote, Trend } from '../../model/heap-summary';
import { inputsOf } from '../../model/inputs';
import type { Growth } from '../../model/leak-findings';
import { kindName } from '../../model/metrics';
import type { Profile } from '../../model/profile';
import { siteTotals } from '../tree/site-totals';
import { hasLostEvents, isConclusive, sawEnough, unplacedGrowth } from './doubts';
import { findSuspects, type Suspect } from './suspects';

/** The live blocks of one site that outlived the collector. */
export interface Leak {
  readonly name: string;
  /** The size of the site's blocks that outlived the collector. */
  readonly bytes: number;
  readonly blocks: number;
  /** A merged profile has none, so there it is `unknown`. */
  readonly trend: Trend;
  /** Why it is no suspect, where that can be told. */
  readonly note?: SiteNote;
}

/** The verdict on a memory profile. */
export interface Leaks {
  /**
   * Whether there is an answer: suspects, or that nothing leaks. It is false if a recording cannot tell
   * a leak from garbage; and, with no suspect, if one was too brief or is damaged, or there is `growth`.
   */
  readonly conclusive: boolean;
  /** In the order in which to look. Empty if nothing is suspected. */
  readonly suspects: readonly Suspect[];
  /** What grew that no suspect accounts for, if anything did. */
  readonly growth?: readonly Growth[];
  /** All that outlived the collector, leak or not, largest first. */
  readonly sites: readonly Leak[];
}

export interface LeakOptions {
  /**
   * Says that the recording ends with a full collection, so that `sites` lists all live blocks. It is
   * needed only where that collection freed too little to be seen. For `suspects`, say so in reading.
   */
  readonly collected?: boolean;
}

/** Refuses a profile that cannot show what leaks. */
export function checkHasLeaks(profile: Profile): void {
  const folded = inputsOf(profile).find(({ format }) => format === 'folded');
  if (folded) {
    const message =
      'folded text does not say when blocks were born and freed, so it cannot show what leaks; give the memory recording or the memprof dump itself';
    throw new LjprofError('mixed-kinds', message, { source: folded.name });
  }
  if (profile.kind !== 'memory') {
    throw new LjprofError(
      'mixed-kinds',
      profile.kind === 'heap'
        ? 'one heap snapshot shows no leak, but `ljprof diff` of two shows what grew'
        : `leaks are found in a memory profile, and this is a ${kindName(profile.kind)}; make one with \`ljprof record --memory\``,
    );
  }
}

/** What leaks in a memory profile, and all else that outlived the collector. */
export function findLeaks(profile: Profile, { collected = false }: LeakOptions = {}): Leaks {
  checkHasLeaks(profile);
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
  const [suspects, growth] = [findSuspects(profile), unplacedGrowth(profile)];
  // Read without `collected`, a dump has no findings but that it is too short.
  const isOnTrust =
    collected && (profile.leaks?.recordings ?? []).every(({ cause }) => cause === 'sweeps');
  const isClear = growth.length === 0 && (isOnTrust ? !hasLostEvents(profile) : sawEnough(profile));
  const conclusive = suspects.length > 0 ? isConclusive(profile) : isClear;
  return { conclusive, suspects, ...(growth.length > 0 && { growth }), sites };
}
