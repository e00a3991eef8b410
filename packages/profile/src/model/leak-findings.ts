/** It takes two of the collector's sweeps, after a stretch that is long enough to show a trend. */
export const CYCLES_TO_JUDGE = 4;

/** A part of a recording. Its ends are shares of the whole, from 0 to 1. */
export interface Stretch {
  readonly from: number;
  readonly to: number;
}

/** Memory that grew while a process was recorded, and that no suspect accounts for. */
export interface Growth {
  /** `luaHeap` is a site that gained much, and could be neither suspected nor cleared. */
  readonly what: 'resident' | 'arenas' | 'fibers' | 'luaHeap';
  /** By how much it grew: in bytes, or in fibers. */
  readonly amount: number;
  /** What was seen, and what it may mean. */
  readonly evidence: string;
}

/** What `ljprof record` saw of the process, beside its dump. */
export interface WatchedProcess {
  /** For how long, in milliseconds. */
  readonly duration: number;
  /** The bytes of its Lua heap at the end, garbage included. */
  readonly luaHeap?: number;
  /** Whether the recording ends with two full collections. */
  readonly collected: boolean;
  /** The size of the dump, if that is what ended the recording. */
  readonly sizeLimit?: number;
  /** Outside the Lua heap. */
  readonly growth: readonly Growth[];
}

/** What one memory recording can say of leaks. */
export interface RecordingVerdict {
  /** The name of its input. */
  readonly name: string;
  /** False if it cannot tell a leak from garbage; it then adds nothing to `survived_*`. */
  readonly conclusive: boolean;
  /** How many of the collector's sweeps were seen. */
  readonly sweeps: number;
  /** The share of it, from 0 to 1, whose blocks could be judged. */
  readonly judged: number;
  /** Where that share lies. A range changes the share, and not these. */
  readonly stretches: readonly Stretch[];
  /** If it is not conclusive: it has too few `sweeps`, `damage` took too much, or a `range` has none of the judged part. */
  readonly cause?: 'sweeps' | 'damage' | 'range';
  /** A bare dump says nothing of it. */
  readonly process?: WatchedProcess;
  /** If it is not conclusive: about how much longer it had to go on, as a multiple of its length. */
  readonly moreToRecord?: number;
}

/**
 * - `blocks`: the site's blocks pile up.
 * - `table`: one table keeps doubling.
 * - `string`: each block is a little larger than the last, as when a string is appended to.
 */
export type LeakShape = 'blocks' | 'table' | 'string';

/** What one recording has against one site. */
export interface SuspectSite {
  /** An index into `Profile.frames`. */
  readonly frame: number;
  readonly shape: LeakShape;
  /** What it is seen to hold. */
  readonly bytes: number;
  readonly blocks: number;
  /** When its growth began, as a share of the recording. */
  readonly from: number;
  /** Up to when its growth could be seen. */
  readonly to: number;
  /** For a `string`: its size when it began to grow. */
  readonly firstSize?: number;
  /** For a `string` or a `table`: its size at the end. A range has only its share of that in `bytes`. */
  readonly lastSize?: number;
  /** For a `table`: how often it has doubled. */
  readonly doublings?: number;
  /** The frame of the program where a table grew right after one of its blocks was born. */
  readonly keeper?: number;
  /** With no keeper: the frame of the program that allocated last before its blocks were born. */
  readonly caller?: number;
  /** The frame of the suspect that it is one leak with, and that speaks for it. */
  readonly leader?: number;
  /** Whether its blocks have the size of a boxed pointer, as a tuple's does. */
  readonly arePointers?: boolean;
  /** If it is too young to judge: about how much longer to record, as a multiple of the recording. */
  readonly moreToRecord?: number;
}

/**
 * - `turnover`: its blocks pile up, but may only replace older ones of their size.
 * - `old-table`: a table from before the recording grew there, too seldom to show a rate.
 * - `slowing`: it gains ever less, but has not been seen to stop.
 * - `unclear`: it gained much in some other way.
 */
export type SiteDoubt = 'turnover' | 'old-table' | 'slowing' | 'unclear';

/** A site that could be neither suspected nor cleared. */
export interface UndecidedSite {
  /** An index into `Profile.frames`. */
  readonly frame: number;
  readonly doubt: SiteDoubt;
  /** The last size of a string that is appended to, of which no copy survives. */
  readonly stringBytes?: number;
}

/** What is known of leaks. Unlike `Profile.heap`, it outlasts a merge. */
export interface LeakFindings {
  /** Each memory recording that went in. */
  readonly recordings: readonly RecordingVerdict[];
  /** Those of every recording, whatever was filtered out since. `findLeaks` sums them up. */
  readonly suspects: readonly SuspectSite[];
  /** Those of every recording too. */
  readonly undecided: readonly UndecidedSite[];
}

const FRAME_FIELDS = ['frame', 'keeper', 'caller', 'leader'] as const;

/** Every frame that the findings refer to. */
export function framesOfFindings({ suspects, undecided }: LeakFindings): number[] {
  const ofSuspects = suspects.flatMap((suspect) =>
    FRAME_FIELDS.flatMap((field) => suspect[field] ?? []),
  );
  return [...ofSuspects, ...undecided.map(({ frame }) => frame)];
}

/** The same findings, for a profile whose frames have other indices. */
export function renumberFindings(
  { recordings, suspects, undecided }: LeakFindings,
  frameOf: (frame: number) => number,
): LeakFindings {
  return {
    recordings,
    suspects: suspects.map((suspect) => {
      const renumbered = { ...suspect };
      for (const field of FRAME_FIELDS)
        if (suspect[field] !== undefined) renumbered[field] = frameOf(suspect[field]);
      return renumbered;
    }),
    undecided: undecided.map((site) => ({ ...site, frame: frameOf(site.frame) })),
  };
}

/** The findings of profiles that share their frames' indices. The result does not depend on their order. */
export function addFindings(all: readonly LeakFindings[]): LeakFindings {
  const sorted = <T>(items: T[]): T[] =>
    items.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
  return {
    recordings: sorted(all.flatMap(({ recordings }) => recordings)),
    suspects: sorted(all.flatMap(({ suspects }) => suspects)),
    undecided: sorted(all.flatMap(({ undecided }) => undecided)),
  };
}
