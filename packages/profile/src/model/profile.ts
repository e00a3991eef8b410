import type { Unit, VmState, Warning } from '@ljprof/base';
import type { DumpInfo } from './dump-info';
import type { FrameKind } from './frame-kind';
import type { HeapSummary } from './heap-summary';
import type { LeakFindings } from './leak-findings';
import type { AppliedFilter, InputInfo } from './provenance';

/**
 * What a profile is of, which chooses its report. Only profiles of one kind can be summed or compared.
 * `memory` is allocations, and `heap` is a snapshot of what holds them.
 */
export type ProfileKind = 'cpu' | 'memory' | 'heap' | (string & {});

/**
 * A function, a trace or an allocation site. Frames may share a name, as two traces that start on
 * one line do; frames of one kind and name count as one function.
 *
 * `name` and `file` are one line of printable, valid Unicode: any other byte is written `\xNN`.
 */
export interface Frame {
  readonly kind: FrameKind;
  /** The same from run to run. */
  readonly name: string;
  /** What its source calls a Lua function, such as `M.risk_score`. `name` holds it too. */
  readonly functionName?: string;
  /** A Lua chunk's name less its `@` or `=`, or a native source file. */
  readonly file?: string;
  /** The path below the source roots of the file that `file` was traced to. Equal paths are one file. */
  readonly sourcePath?: string;
  /**
   * The first line of the code that this frame stands for. That code is a function, a trace, or a single
   * line, as for an allocation site. The line that a function was running is in `StackTable.line`.
   */
  readonly line?: number;
  /** The first line of the function that holds `line`; 0 for a Lua main chunk. */
  readonly functionLine?: number;
  /** The last line of that function, where its Lua source was read. */
  readonly functionEndLine?: number;
  /** The whole text of a chunk that was loaded from a string. */
  readonly source?: string;
  /** The numbers of the first 32 traces that started here, for use with `jit.dump`. */
  readonly traceNumbers?: readonly number[];
  /** The executable or library of a native function, without its folder, where that is known. */
  readonly module?: string;
  /** A native function's symbol as it is spelled in the binary, mangled. */
  readonly symbol?: string;
  /**
   * A native frame's address in the recorded process. It is the start of the function, unless the
   * profile was read with exact addresses.
   */
  readonly address?: bigint;
  /** Whether `address` is a return address, which belongs to the instruction before it. */
  readonly isReturnAddress?: boolean;
  /** Whether the compiler inlined this function into its parent. */
  readonly inlined?: boolean;
  /** In a heap snapshot a frame is a path. One that can be a holder says here what is at its end. */
  readonly holds?: string;
  /** The file and the line of the variable that such a path ends in. */
  readonly heldAt?: string;
  /** How many entries the tables at its end have. */
  readonly entries?: number;
  /** Another path that leads to the same objects. */
  readonly alsoHeldBy?: string;
  /** The same, where the other path is as good as this one. */
  readonly sharedWith?: string;
}

/**
 * A tree of stacks in columns. Each stack is its parent and one more location: a frame, and a line in it.
 * If `f` calls `g` on lines 3 and 5, there are two stacks for `f`, with one frame, and one for `g` under each.
 * A stack's parent always has a lower index than the stack.
 */
export interface StackTable {
  /** The stack that this one extends by a frame, or -1 for an outermost frame. */
  readonly parent: Int32Array;
  /** The innermost frame, as an index into `Profile.frames`. */
  readonly frame: Int32Array;
  /** The line that this frame was running or calling from, or 0 if that is not known. A dump has no such column. */
  readonly line?: Int32Array;
}

/**
 * How a sample's Lua callers are known. sysprof records none in a trace, the collector or the
 * compiler: they are `unknown`, unless they were `estimated` on request.
 */
export type Callers = 'recorded' | 'unknown' | 'estimated';

/**
 * What was measured: one row for each stack and set of labels. Every column but `stack` and the sums for a diff's noise
 * is a label, under its name. The labels of ljprof's own inputs are listed here; a pprof file may have any.
 */
export interface RowTable {
  readonly [label: string]: ArrayLike<string | number> | undefined;
  /** An index into `Profile.stacks`. */
  readonly stack: Int32Array;
  /** The VM state of each row. Memory profiles and folded text have none. */
  readonly state?: readonly VmState[];
  /** Without this column, all callers are `recorded`. */
  readonly callers?: readonly Callers[];
  /** The line that the innermost Lua function was running, or 0. `StackTable.line` has the lines of its callers too. */
  readonly line?: readonly number[];
  /** The name of the running fiber, or `''`. Only a CPU recording has it. */
  readonly fiber?: readonly string[];
  /** The request that the fiber served, such as `[call] checkout`, or `''`. Only the sampler records it. */
  readonly request?: readonly string[];
  /**
   * `large` where the VM was filling a block of over 1 KiB, `debt` where the collector worked for an earlier one,
   * `late` where `jit.profile` reported the collector's tick too late to tell who set it off, and otherwise `''`.
   */
  readonly allocation?: readonly string[];
  /** The name of the recorded server, or `''`. Only a `.ljprof` recording has it. */
  readonly instance?: readonly string[];
  /**
   * For each site of a memprof dump, the sum of the squares of the sizes that it allocated, in whole
   * KiB². A diff tells from it whether bytes came in many blocks, or in a few by chance.
   */
  readonly squaredSizes?: Float64Array;
  /** Where the sampler was late, one sample counts for `n` ticks. This is the sum of `n * (n - 1)`, for a diff's noise. */
  readonly squaredTicks?: Float64Array;
  /** In how many samples and separate waits the row's `wall` was seen, for a diff's noise. */
  readonly observations?: Float64Array;
}

/** The name of a column of values, such as `samples` or `alloc_space`. */
export type Metric = string;

/** All that a writer or a comparison needs to know of a metric. */
export interface MetricInfo {
  readonly name: Metric;
  /** For a heading or a menu. */
  readonly label: string;
  readonly unit: Unit;
  /** What a stack ends in. A `site` stands under its folder and file, so it has no callers and no total. */
  readonly subject: 'function' | 'site' | 'holder';
  /**
   * How it adds up. A `flow` piles up as work is done, and so has a rate. A `level` is what was held at one
   * moment. Each recording has its `peak` at a moment of its own, so a sum of peaks is an upper bound.
   */
  readonly adds: 'flow' | 'level' | 'peak';
  /** What a flow is called in a rate, as in "CPU for each request"; by default its label. */
  readonly rateLabel?: string;
  /** If it is sampled, the amount that one sample adds. Otherwise it is exact, and equal work gives equal values. */
  readonly step?: number;
  /** The metrics of bytes and of blocks whose ratio is the size of the blocks that this one comes in. */
  readonly blockSize?: readonly [bytes: Metric, blocks: Metric];
  /** Whether its amounts pass side by side, as the waits of many fibers do, so that they cannot be laid along a clock. */
  readonly overlaps?: boolean;
  /** Whether an analysis works it out, in which case a pprof file gets it only on request. */
  readonly isDerived?: boolean;
}

/**
 * What a position in a recording counts. A dump has no clock, so there it is the `samples` taken or
 * the `bytes` allocated so far. On a `clock` it is milliseconds since the start.
 */
export type Axis = 'samples' | 'bytes' | 'clock';

/**
 * When each row's values arose, as entries in columns, by ascending position. An entry is a sample,
 * or else all that one row got in one slice of the recording. A row's entries add up to its values.
 */
export interface Order {
  /** The unit of every position and length here. */
  readonly axis: Axis;
  /** The whole recording's, which no filter or range changes. */
  readonly length: number;
  /** The start of the stretch that the entries are from: 0, unless a range was chosen. */
  readonly from: number;
  /** The end of that stretch. */
  readonly to: number;
  /** The length of a slice, within which order is not known; 0 if each entry has its own place. */
  readonly resolution: number;
  /** An index into `Profile.rows`. */
  readonly row: Int32Array;
  /** Where the sample or the slice starts. Without this column, entry `i` is at `ceil(from) + i`. */
  readonly position?: Float64Array;
  /** For each metric whose order is known, a value for each entry. Without them, each is one sample. */
  readonly values?: Readonly<Partial<Record<Metric, Float64Array>>>;
}

export type { FrameKind, Warning };

/** What one or more inputs measured. It is plain data, and nothing changes it once it is made. */
export interface Profile {
  readonly kind: ProfileKind;
  /** The metrics that it brings itself, as a pprof file does, with its default first. `metricInfo` describes any metric. */
  readonly metrics?: readonly MetricInfo[];
  /** May hold frames that no row reaches, as it does after filtering. */
  readonly frames: readonly Frame[];
  /** Every stack of a row, and the stacks of its callers. */
  readonly stacks: StackTable;

  readonly rows: RowTable;
  /** For each metric that was measured, a value for each row. */
  readonly values: Readonly<Partial<Record<Metric, Float64Array>>>;
  /** Folded text has none, nor has a merge of inputs that share no clock. */
  readonly order?: Order;
  /** What each memory recording that went in says of leaks. */
  readonly leaks?: LeakFindings;
  /** The whole heap of one recorded process. Filters leave it as it is. */
  readonly heap?: HeapSummary;
  /** The objects of one heap snapshot, if it was read with `heapGraph`. Only the `heapsnapshot` format reads them. */
  readonly heapGraph?: object;
  /** The text of each Lua file that was recorded or found in the source roots, by `Frame.file`. */
  readonly sources?: ReadonlyMap<string, string>;
  /** The format and totals of each dump that went in. */
  readonly dumps: readonly DumpInfo[];
  /** Every input that went in, of any format. */
  readonly inputs?: readonly InputInfo[];
  /** The milliseconds that a sample stands for, if a recording or an option says so of every input. */
  readonly interval?: number;
  /** When recording began, in milliseconds since 1970. A dump does not say. */
  readonly startTime?: number;
  /** Milliseconds from `startTime` to the end of recording. */
  readonly duration?: number;
  /** What was done to it since it was read, in that order. */
  readonly filters?: readonly AppliedFilter[];
  /** For people. Whatever a program needs to know is in the other fields. */
  readonly warnings: readonly Warning[];
}
