/** What one memory recording can say of leaks. */
export interface RecordingVerdict {
  /** The name of its input. */
  readonly name: string;
  /** False if it is too short to tell a leak from garbage; it then adds nothing to `survived_*`. */
  readonly conclusive: boolean;
}

/** What is known of leaks. Unlike `Profile.heap`, it outlasts a merge. */
export interface LeakFindings {
  /** Each memory recording that went in. */
  readonly recordings: readonly RecordingVerdict[];
}

/** The same findings, for a profile whose frames have other indices. `frameOf` gives -1 for one that is gone. */
export function renumberFindings(
  findings: LeakFindings,
  frameOf: (frame: number) => number,
): LeakFindings {
  void frameOf;
  return findings;
}

/** The findings of profiles that share their frames' indices. The result does not depend on their order. */
export function addFindings(all: readonly LeakFindings[]): LeakFindings {
  const keyOf = (recording: RecordingVerdict): string => JSON.stringify(recording);
  return {
    recordings: all
      .flatMap(({ recordings }) => recordings)
      .sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)),
  };
}
