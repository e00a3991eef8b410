// Why a memory profile with no suspect may leak all the same.
import { formatBytes } from '@ljprof/base';
import { isComplete } from '../../model/inputs';
import type { Growth, RecordingVerdict, SiteDoubt } from '../../model/leak-findings';
import type { Metric, Profile } from '../../model/profile';
import { sumsBySite } from '../../model/site-sums';

/** However often the collector ran, less time than this can miss a leak that a timer drives. */
const LEAST_MILLISECONDS = 10_000;
/** A filter or a range may leave less of an undecided site than is worth a doubt. */
const LEAST_BYTES = 4096;

const DOUBTS: Readonly<Record<SiteDoubt, (amount: string) => string>> = {
  turnover: (amount) =>
    `kept ${amount} while older blocks of the same size were freed, and this recording cannot tell whether all of that replaces them, as in a cache, or some of it leaks. \`ljprof diff\` of two heap snapshots can.`,
  'old-table': (amount) =>
    `holds ${amount} after a table from before the recording grew there, too seldom to tell whether it goes on growing. \`ljprof diff\` of two heap snapshots can tell.`,
  slowing: (amount) =>
    `gained ${amount} at a falling rate, and was still gaining at the end. This recording cannot tell whether it is a cache that is filling, or a leak that slows. A later one can.`,
  unclear: (amount) =>
    `gained ${amount} that outlived the collector, and this recording cannot tell whether it goes on. A longer one can.`,
};

/** Whether every recording in a profile can tell a leak from garbage. Folded text is taken at its word. */
export function isConclusive({ leaks }: Profile): boolean {
  return leaks?.recordings.every(({ conclusive }) => conclusive) ?? true;
}

/** Whether a profile's values of a metric may be missing, rather than 0. */
export function cannotMeasure(profile: Profile, metric: Metric): boolean {
  return metric.startsWith('survived_') && !isConclusive(profile);
}

/** Those that can tell, but watched too briefly to clear a process. A bare dump has no clock. */
export function briefRecordings({ leaks }: Profile): RecordingVerdict[] {
  return (leaks?.recordings ?? []).filter(
    ({ conclusive, process }) => conclusive && process && process.duration < LEAST_MILLISECONDS,
  );
}

/** Whether a leak may lie in what was cut off, damaged or could not be read. */
export function hasLostEvents(profile: Profile): boolean {
  return !isComplete(profile) || profile.warnings.some(({ code }) => code === 'skipped');
}

/** Whether a leak in the Lua heap would have shown. */
export function sawEnough(profile: Profile): boolean {
  return isConclusive(profile) && briefRecordings(profile).length === 0 && !hasLostEvents(profile);
}

function undecidedGrowth(profile: Profile): Growth[] {
  const { leaks, frames, filters } = profile;
  if (!leaks?.undecided.length) return [];
  const survived = sumsBySite(profile, 'survived_space');
  const live = sumsBySite(profile, 'inuse_space');
  const suspected = new Set(leaks.suspects.map(({ frame }) => frames[frame].name));
  const doubts = new Map(leaks.undecided.map((site) => [frames[site.frame].name, site]));
  const least = filters?.length ? LEAST_BYTES : 1;
  return Array.from(doubts, ([name, { doubt, stringBytes = 0 }]) => ({
    name,
    doubt,
    amount: Math.max(survived.get(name) ?? 0, Math.min(stringBytes, live.get(name) ?? 0)),
  }))
    .filter(({ name, amount }) => amount >= least && !suspected.has(name))
    .sort((a, b) => b.amount - a.amount)
    .map(({ name, doubt, amount }) => ({
      what: 'luaHeap',
      amount,
      evidence: `${name} ${DOUBTS[doubt](formatBytes(amount))}`,
    }));
}

/** What grew in the recorded processes, and then in their Lua heaps, that no suspect accounts for. */
export function unplacedGrowth(profile: Profile): Growth[] {
  const recordings = profile.leaks?.recordings ?? [];
  const ofProcesses = recordings.flatMap(({ name, process }) =>
    (process?.growth ?? []).map((growth) =>
      recordings.length > 1 ? { ...growth, evidence: `${name}: ${growth.evidence}` } : growth,
    ),
  );
  return [...ofProcesses, ...undecidedGrowth(profile)];
}
