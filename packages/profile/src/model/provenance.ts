import type { FrameKind } from './frame-kind';
import type { SnapshotInfo } from './snapshot-info';

import type { JitFacts } from './jit-facts';

/** What took the samples, followed the allocations or walked the heap of a `.ljprof` recording. */
export type Engine = 'sampler' | 'jit.profile' | 'sysprof' | 'memprof' | 'heap';

/** A stretch for which one fiber was seen to hold the thread, so that no other could run. */
export interface FiberTurn {
  readonly fiber: string;
  /** The time of its first sample, in milliseconds since 1970. */
  readonly start: number;
  /** The time of its last sample. */
  readonly end: number;
  readonly samples: number;
}

/** A frame of a stack. For a Lua function, `name` and `line` have the line that it runs. */
export interface StackFrame {
  readonly kind: FrameKind;
  readonly name: string;
  readonly file?: string;
  readonly line?: number;
}

/** Where a fiber was seen. */
export interface Sighting {
  /** Its name, or `''` if that is not known. */
  readonly fiber: string;
  readonly request?: string;
  /** Outermost first. */
  readonly stack: readonly StackFrame[];
}

/** A stretch of clock time in which the event loop did not turn, with its commonest stack. */
export interface Stall extends Sighting {
  /** In milliseconds since 1970. It may have begun before the recording. */
  readonly start: number;
  readonly end: number;
  /** False if it was still going on when the recording ended. */
  readonly hasEnded: boolean;
  /** How much of it the stack has, from 0 to 1. */
  readonly share: number;
  /** For how much of it the thread ran, likewise. */
  readonly cpuShare: number;
}

/** The memory of a recorded process at one moment. Sizes are in bytes, and what it lacks is left out. */
export interface ProcessMemory {
  /** What `collectgarbage('count')` gives, garbage included, less the profiler's own buffer. */
  readonly luaHeap?: number;
  /** The resident memory of the whole process, less the profiler's own buffer. */
  readonly resident?: number;
  /** What is used of Tarantool's arenas: memtx's tuples and indexes, and the runtime arena. */
  readonly arenas?: number;
  /** How many fibers there are. */
  readonly fibers?: number;
}

/** What the threads of one name used, beside the main thread. */
export interface ThreadTime {
  /** As the kernel has it, such as `iproto` or `wal`. */
  readonly name: string;
  /** Milliseconds of CPU. */
  readonly cpu: number;
}

/** How the sampler held the main thread: how often, and for how many milliseconds each time. */
export interface Pauses {
  readonly count: number;
  readonly median: number;
  readonly percentile99: number;
}

/** A file or stream that went into a profile. */
export interface InputInfo {
  /** The file's name, or a stand-in such as `<stdin>`. */
  readonly name: string;
  /** A `recording` is what `ljprof record` or its agent wrote. */
  readonly format: 'dump' | 'folded' | 'pprof' | 'recording';
  /** False if it is cut short or damaged. */
  readonly complete: boolean;
  /** Only a recording says. */
  readonly engine?: Engine;
  /** The version of a CPU recording's samples. Version 1 has the time of a C function on the line after its call. */
  readonly samplesVersion?: number;
  /** The name of the recorded server. */
  readonly instance?: string;
  /** The version of the recorded server. */
  readonly serverVersion?: string;
  /** Milliseconds between its samples. */
  readonly interval?: number;
  /** For how many milliseconds it was recorded. */
  readonly duration?: number;
  /** How many requests the server took over iproto while it was recorded. */
  readonly requests?: number;
  /** The memory of the process when the recording began, when it ended, and at even steps between. */
  readonly memory?: {
    readonly start: ProcessMemory;
    readonly end: ProcessMemory;
    readonly between?: readonly ProcessMemory[];
  };
  /** Only a heap snapshot has it. */
  readonly snapshot?: SnapshotInfo;
  /** The other threads of the process, busiest first. Only the sampler records them. */
  readonly threads?: readonly ThreadTime[];
  /** What a CPU recording saw of the compiler. */
  readonly jit?: JitFacts;
  /** Only the sampler has them. */
  readonly pauses?: Pauses;
  /** The longest turns of its fibers, longest first. Only a CPU recording has them. */
  readonly turns?: readonly FiberTurn[];
  /** Its longest stalls, longest first, and how many it has in all. Only a CPU recording of Tarantool has them. */
  readonly stalls?: readonly Stall[];
  readonly stallCount?: number;
  /** The milliseconds of the stall that it was to wait for. */
  readonly awaitedStall?: number;
  /** How much of the time the server's thread waited for work, from 0 to 1. */
  readonly idleShare?: number;
  /** How many times the waiting fibers were sampled. */
  readonly waitRounds?: number;
  /** The fibers that did not run while their waits were recorded. The metric `wall` leaves them out, and `count` is an estimate if fewer were `read`. */
  readonly stillFibers?: readonly (Sighting & { readonly count: number; readonly read: number })[];
  /** What had the thread when the stacks of all fibers were taken. */
  readonly runningFiber?: Sighting;
}

/** An option that changed what a profile holds, as the command spells it: `focus` and `shop/`. */
export interface AppliedFilter {
  /** The flag, without its dashes. */
  readonly option: string;
  /** Empty for a flag that takes none. */
  readonly value: string;
}
