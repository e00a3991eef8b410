// What a recording says of LuaJIT's compiler. docs/jit.md describes how it is known.

/** A line of a Lua function, with the fields that its `Frame` has. */
export interface LuaLine {
  readonly file: string;
  /** 0 for a main chunk. */
  readonly functionLine: number;
  readonly line: number;
}

/** Why one line runs interpreted. */
export interface LineBlocker {
  /** The line that runs interpreted. */
  readonly location: LuaLine;
  /** The line that stops the compiler, or else the start of the loop or function that it fails on. */
  readonly at: LuaLine;
  /** A word such as `closure` or `pairs`. docs/jit.md lists them. */
  readonly cause: string;
  /** LuaJIT's own message, or the name of the builtin that is to blame. */
  readonly detail?: string;
  /** Whether it follows from the bytecode and the samples, and not from the compiler's own record. */
  readonly inferred: boolean;
}

/** The flushes of all traces that had one cause. */
export interface FlushCause {
  /** The option whose limit was reached; `limit` if it may have been either; `other` if neither was near. */
  readonly cause: 'maxtrace' | 'maxmcode' | 'limit' | 'other';
  /** That option's value. */
  readonly limit?: number;
  readonly flushes: number;
}

/** Code at which flushed traces started. All code that is loaded from strings counts as one, and this is an example. */
export interface TraceSource {
  readonly location: LuaLine;
  readonly isFromStrings: boolean;
  /** An estimate, where many traces were made between two samples. */
  readonly traces: number;
}

/** What was seen of the compiler in one recording. */
export interface JitFacts {
  /** Whether the JIT was on for the process, for most of the recording. */
  readonly isOn: boolean;
  readonly blockers: readonly LineBlocker[];
  /** Missing if flushes could not be seen. */
  readonly flushes?: {
    readonly causes: readonly FlushCause[];
    /** Whether they came so fast that two may have been counted as one. */
    readonly isLowerBound: boolean;
    /** How many traces they threw away. */
    readonly traces: number;
    readonly sources: readonly TraceSource[];
  };
}

export function locationKey({ file, functionLine, line }: LuaLine): string {
  return `${line} ${functionLine} ${file}`;
}

/** The inputs, with the files that their facts name renamed. A fact of a file that gets no name is dropped. */
export function renameInJitFacts<Input extends { readonly jit?: JitFacts }>(
  inputs: readonly Input[],
  rename: (file: string) => string | undefined,
): Input[] {
  function moved<Fact extends { location: LuaLine; at?: LuaLine }>(fact: Fact): Fact[] {
    const [file, atFile] = [fact.location, fact.at ?? fact.location].map(({ file }) =>
      rename(file),
    );
    if (file === undefined || atFile === undefined) return [];
    const at = fact.at && { at: { ...fact.at, file: atFile } };
    return [{ ...fact, location: { ...fact.location, file }, ...at }];
  }
  return inputs.map((input) => {
    if (!input.jit) return input;
    const { blockers, flushes } = input.jit;
    const sources = flushes && { flushes: { ...flushes, sources: flushes.sources.flatMap(moved) } };
    return { ...input, jit: { ...input.jit, blockers: blockers.flatMap(moved), ...sources } };
  });
}
