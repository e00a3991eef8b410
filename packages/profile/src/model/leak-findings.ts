/** What one memory recording can say of leaks. */
export interface RecordingVerdict {
  /** The name of its input. */
  readonly name: string;
  /** False if it is too short to tell a leak from garbage; it then adds nothing to `survived_*`. */
  readonly conclusive: boolean;
  /** How many of the collector's sweeps were seen. */
  readonly sweeps: number;
  /** The share of it, from 0 to 1, whose blocks could be judged. */
  readonly judged: number;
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
  /** How it grows. */
  readonly shape: LeakShape;
  /** What it is seen to hold. */
  readonly bytes: number;
  /** In how many blocks. */
  readonly blocks: number;
  /** When its growth began, as a share of the recording. */
  readonly from: number;
  /** For a `string`: its size then. */
  readonly firstSize?: number;
  /** For a `table`: how often it has doubled since. */
  readonly doublings?: number;
  /** The frame of the program where a table grew right after one of its blocks was born. */
  readonly keeper?: number;
  /** Whether its blocks have the size of a boxed pointer, as a tuple's does. */
  readonly arePointers?: boolean;
  /** If it is too young to judge: about how much longer to record, as a multiple of the recording. */
  readonly moreToRecord?: number;
}

/** What is known of leaks. Unlike `Profile.heap`, it outlasts a merge. */
export interface LeakFindings {
  /** Each memory recording that went in. */
  readonly recordings: readonly RecordingVerdict[];
  /** Those of every recording, whatever was filtered out since. `findLeaks` sums them up. */
  readonly suspects: readonly SuspectSite[];
}

/** The same findings, for a profile whose frames have other indices. */
export function renumberFindings(
  { recordings, suspects }: LeakFindings,
  frameOf: (frame: number) => number,
): LeakFindings {
  return {
    recordings,
    suspects: suspects.map((suspect) => ({
      ...suspect,
      frame: frameOf(suspect.frame),
      ...(suspect.keeper !== undefined && { keeper: frameOf(suspect.keeper) }),
    })),
  };
}

/** The findings of profiles that share their frames' indices. The result does not depend on their order. */
export function addFindings(all: readonly LeakFindings[]): LeakFindings {
  const sorted = <T>(items: T[]): T[] =>
    items.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
  return {
    recordings: sorted(all.flatMap(({ recordings }) => recordings)),
    suspects: sorted(all.flatMap(({ suspects }) => suspects)),
  };
}
