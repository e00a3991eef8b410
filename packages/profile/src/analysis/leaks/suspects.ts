import { compareText } from '../../model/functions';
import type { LeakShape, SuspectSite } from '../../model/leak-findings';
import type { Frame, Profile } from '../../model/profile';
import { evidenceOf, noteOn } from './evidence';

/** A site that is seen to leak. */
export interface Suspect {
  /** Where its blocks were allocated, as recorded. */
  readonly name: string;
  /** Inferred: the line of the program that most likely keeps them, where that is another. */
  readonly likelyCaller?: string;
  /** How it grows. */
  readonly shape: LeakShape;
  /** Whether it began too late in the recording to be judged. */
  readonly young: boolean;
  /** What it is seen to hold in the Lua heap. */
  readonly bytes: number;
  /** In how many blocks. */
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
}

/** The live bytes that filters have left to each name. */
function liveBytesByName({ frames, stacks, rows, values }: Profile): Map<string, number> {
  const live = new Map<string, number>();
  values.inuse_space?.forEach((bytes, row) => {
    const { name } = frames[stacks.frame[rows.stack[row]]];
    if (bytes > 0) live.set(name, (live.get(name) ?? 0) + bytes);
  });
  return live;
}

/** What several recordings have against one site. The clearest case speaks for all. */
function joined(frames: readonly Frame[], cases: SuspectSite[]): SuspectSite {
  const isYoung = ({ moreToRecord }: SuspectSite): number => Number(moreToRecord !== undefined);
  const [clearest] = cases.sort((a, b) => isYoung(a) - isYoung(b) || b.bytes - a.bytes);
  const alike =
    clearest.shape === 'blocks' ? cases.filter(({ shape }) => shape === 'blocks') : [clearest];
  const keepers = cases.flatMap(({ keeper }) => keeper ?? []);
  const isAgreed = keepers.every((keeper) => frames[keeper].name === frames[keepers[0]].name);
  return {
    ...clearest,
    bytes: alike.reduce((sum, { bytes }) => sum + bytes, 0),
    blocks: alike.reduce((sum, { blocks }) => sum + blocks, 0),
    keeper: isAgreed ? keepers[0] : undefined,
  };
}

/** In the order in which to look: the young last, and otherwise the largest first. */
export function placedSuspects(profile: Profile): PlacedSuspect[] {
  const { frames, leaks } = profile;
  if (!leaks?.suspects.length) return [];
  const byName = new Map<string, SuspectSite[]>();
  for (const site of leaks.suspects) {
    const { name } = frames[site.frame];
    byName.set(name, [...(byName.get(name) ?? []), site]);
  }
  const live = liveBytesByName(profile);
  const suspects = [...byName].flatMap(([name, cases]): PlacedSuspect | [] => {
    const whole = joined(frames, cases);
    const likelyFrame = whole.keeper === undefined ? undefined : frames[whole.keeper];
    // A filter that leaves only the likely line still means this leak.
    const left = live.get(name) ?? (likelyFrame && live.has(likelyFrame.name) ? whole.bytes : 0);
    if (left === 0) return [];
    const share = Math.min(1, left / whole.bytes);
    const site = {
      ...whole,
      bytes: Math.round(share * whole.bytes),
      blocks: Math.ceil(share * whole.blocks),
    };
    const note = noteOn(frames[site.frame], site);
    return {
      name,
      ...(likelyFrame && { likelyCaller: likelyFrame.name, likelyFrame }),
      shape: site.shape,
      young: site.moreToRecord !== undefined,
      bytes:
        site.shape === 'blocks' ? site.bytes : cases.reduce((sum, { bytes }) => sum + bytes, 0),
      blocks: site.blocks,
      evidence: evidenceOf(profile, site.shape === 'blocks' ? site : whole),
      ...(note && { note }),
      frame: frames[site.frame],
    };
  });
  return suspects.sort(
    (a, b) => Number(a.young) - Number(b.young) || b.bytes - a.bytes || compareText(a.name, b.name),
  );
}

export function findSuspects(profile: Profile): Suspect[] {
  return placedSuspects(profile).map((placed) => {
    const fields = Object.entries(placed).filter(
      ([field]) => field !== 'frame' && field !== 'likelyFrame',
    );
    return Object.fromEntries(fields) as unknown as Suspect;
  });
}
