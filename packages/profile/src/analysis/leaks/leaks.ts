import { LjprofError } from '@ljprof/base';
import type { Trend } from '../../model/heap-summary';
import { totalOf } from '../../model/metrics';
import type { Profile } from '../../model/profile';
import { topFunctions } from '../tree/call-tree';

/** The live blocks of one site that outlived the collector. */
export interface Leak {
  readonly name: string;
  readonly bytes: number;
  readonly blocks: number;
  readonly trend: Trend;
}

export interface Leaks {
  /** False if the recording is too short to tell a leak from garbage. */
  readonly conclusive: boolean;
  /** Largest first. */
  readonly sites: readonly Leak[];
}

export interface LeakOptions {
  /**
   * Says that the recording ends with a full collection, so that all live blocks survived. It is
   * needed only where that collection freed too little to be seen.
   */
  readonly collected?: boolean;
}

/** What outlived the collector, in a memory profile. */
export function findLeaks(profile: Profile, { collected = false }: LeakOptions = {}): Leaks {
  if (profile.kind !== 'memory') {
    throw new LjprofError(
      'mixed-kinds',
      'leaks are found in a memprof dump, and this is a CPU profile; record with misc.memprof.start',
    );
  }
  const { heap, frames } = profile;
  const trends = new Map(heap?.sites.map(({ frame, trend }) => [frames[frame].name, trend]));
  const blocks = new Map(
    topFunctions(profile, collected ? 'inuse_objects' : 'survived_objects').map(
      ({ frame, self }) => [frame.name, self],
    ),
  );
  const sites = topFunctions(profile, collected ? 'inuse_space' : 'survived_space')
    .filter(({ self }) => self > 0)
    .map(({ frame: { name }, self }) => ({
      name,
      bytes: self,
      blocks: blocks.get(name) ?? 0,
      trend: trends.get(name) ?? 'unknown',
    }));
  if (collected) return { conclusive: true, sites };
  // A merged profile has no verdict of its own. Only its conclusive recordings have survivors.
  const isSumConclusive =
    totalOf(profile, 'survived_space') > 0 ||
    !profile.warnings.some(({ code }) => code === 'inconclusive');
  return { conclusive: heap?.leaks.conclusive ?? isSumConclusive, sites };
}
