import { sumOf } from '@ljprof/base';
import { compareText } from '../../model/functions';
import type { LeakFindings, LeakShape, SuspectSite } from '../../model/leak-findings';
import type { Frame, Profile } from '../../model/profile';
import { sumsBySite } from '../../model/site-sums';
import { evidenceOf, noteOn } from './evidence';

/** One leak: a site that is seen to leak, with those whose blocks are born or kept with its own. */
export interface Suspect {
  /** Where its blocks were allocated, as recorded. */
  readonly name: string;
  /** Inferred: the line of the program that most likely keeps them or asks for them, where that is another. */
  readonly likelyCaller?: string;
  /** Inferred: the other sites of this leak, largest first. Its bytes and blocks include theirs. */
  readonly alongWith?: readonly string[];
  readonly shape: LeakShape;
  /** Whether it began too late in the recording to be judged. */
  readonly young: boolean;
  /** What it is seen to hold in the Lua heap. */
  readonly bytes: number;
  readonly blocks: number;
  /** What was seen, in one sentence. */
  readonly evidence: string;
  /** What else to know, such as that it pins tuples. */
  readonly note?: string;
}

/** A suspect with its frames, for an output that shows source. */
export interface PlacedSuspect extends Suspect {
  readonly frame: Frame;
  readonly likelyFrame?: Frame;
  /** What points to that frame: a `table` that grew there, or the `order` of allocations. */
  readonly basis?: 'table' | 'order';
}

const isYoung = ({ moreToRecord }: SuspectSite): boolean => moreToRecord !== undefined;

function totalIn(sites: readonly SuspectSite[], field: 'bytes' | 'blocks'): number {
  return sumOf(sites.map((site) => site[field]));
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}

/** The keeper that all who have one agree on. */
function agreedKeeper(frames: readonly Frame[], sites: readonly SuspectSite[]): number | undefined {
  const keepers = sites.flatMap(({ keeper }) => keeper ?? []);
  const isAgreed = keepers.every((keeper) => frames[keeper].name === frames[keepers[0]].name);
  return isAgreed ? keepers[0] : undefined;
}

/** What several recordings have against one site. The clearest case speaks for all. */
function joined(frames: readonly Frame[], cases: SuspectSite[]): SuspectSite {
  const [clearest] = cases.sort((a, b) => +isYoung(a) - +isYoung(b) || b.bytes - a.bytes);
  const ofBlocks = clearest.shape === 'blocks';
  const alike = ofBlocks ? cases.filter(({ shape }) => shape === 'blocks') : cases;
  return {
    ...clearest,
    bytes: totalIn(alike, 'bytes'),
    blocks: ofBlocks ? totalIn(alike, 'blocks') : clearest.blocks,
    keeper: agreedKeeper(frames, cases),
  };
}

/** One case for each name, with as much of it as the filters leave. A range has cut the findings already. */
function shownSites(profile: Profile, liveSums?: ReadonlyMap<string, number>): SuspectSite[] {
  const { frames, leaks, filters = [] } = profile;
  const sites = groupBy(leaks?.suspects ?? [], ({ frame }) => frames[frame].name).map((cases) =>
    joined(frames, cases),
  );
  if (sites.length === 0 || filters.every(({ option }) => option === 'range')) return sites;
  const live = liveSums ?? sumsBySite(profile, 'inuse_space');
  return sites.flatMap((site) => {
    const { frame, caller, keeper = caller, bytes, blocks } = site;
    // A filter that leaves only the likely line still means this leak.
    const isKeeperLeft = keeper !== undefined && live.has(frames[keeper].name);
    const share = Math.min(1, (live.get(frames[frame].name) ?? (isKeeperLeft ? bytes : 0)) / bytes);
    if (share === 0) return [];
    return { ...site, bytes: Math.round(share * bytes), blocks: Math.ceil(share * blocks) };
  });
}

/** The findings less the sites that the filters have taken out. */
export function shownFindings(profile: Profile): LeakFindings | undefined {
  const { frames, leaks } = profile;
  if (!leaks) return undefined;
  const live = sumsBySite(profile, 'inuse_space');
  const shown = new Set(shownSites(profile, live).map(({ frame }) => frames[frame].name));
  return {
    ...leaks,
    suspects: leaks.suspects.filter(({ frame }) => shown.has(frames[frame].name)),
    undecided: leaks.undecided.filter(({ frame }) => live.has(frames[frame].name)),
  };
}

/** The sites of one leak. If a filter took their leader out, the largest speaks for them. */
function placedSuspect(profile: Profile, sites: SuspectSite[]): PlacedSuspect {
  const { frames } = profile;
  const follows = ({ leader }: SuspectSite): number => Number(leader !== undefined);
  const [first, ...others] = sites.sort(
    (a, b) =>
      follows(a) - follows(b) ||
      b.bytes - a.bytes ||
      compareText(frames[a.frame].name, frames[b.frame].name),
  );
  const frame = frames[first.frame];
  const whole = {
    ...first,
    bytes: totalIn(sites, 'bytes'),
    blocks: totalIn(sites, 'blocks'),
    moreToRecord: sites.every(isYoung) ? first.moreToRecord : undefined,
  };
  const keeper = first.keeper ?? agreedKeeper(frames, others);
  const likelyFrame = frames[keeper ?? first.caller ?? first.frame];
  const basis = keeper === undefined ? 'order' : 'table';
  const note = noteOn(frames, sites);
  return {
    name: frame.name,
    ...(likelyFrame.name !== frame.name && { likelyCaller: likelyFrame.name, likelyFrame, basis }),
    ...(others.length > 0 && { alongWith: others.map((site) => frames[site.frame].name) }),
    shape: whole.shape,
    young: isYoung(whole),
    bytes: whole.bytes,
    blocks: whole.blocks,
    evidence: evidenceOf(profile, whole),
    ...(note && { note }),
    frame,
  };
}

/** In the order in which to look: the young last, and otherwise the largest first. */
export function placedSuspects(profile: Profile): PlacedSuspect[] {
  const { frames } = profile;
  return groupBy(shownSites(profile), ({ frame, leader = frame }) => frames[leader].name)
    .map((sites) => placedSuspect(profile, sites))
    .sort(
      (a, b) =>
        Number(a.young) - Number(b.young) || b.bytes - a.bytes || compareText(a.name, b.name),
    );
}

export function findSuspects(profile: Profile): Suspect[] {
  return placedSuspects(profile).map((placed) => {
    const fields = Object.entries(placed).filter(
      ([field]) => !['frame', 'likelyFrame', 'basis'].includes(field),
    );
    return Object.fromEntries(fields) as unknown as Suspect;
  });
}
