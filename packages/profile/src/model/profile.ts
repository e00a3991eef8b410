import type { VmState, Warning } from '@ljprof/base';
import type { DumpInfo } from './dump-info';
import type { HeapSummary } from './heap-summary';

/** `cpu` comes from sysprof and `memory` from memprof. */
export type ProfileKind = 'cpu' | 'memory';

/**
 * - `vm` is the VM's own work, such as `[gc]` and `[internal]`.
 * - `group` is a folder, file or kind above the sites of a memory profile. It is not code.
 */
export type FrameKind = 'lua' | 'builtin' | 'native' | 'trace' | 'vm' | 'group';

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
  /** A Lua chunk's name less its `@` or `=`, or a native source file. */
  readonly file?: string;
  /** Where a Lua function or trace starts, where a site allocates, or where native code calls. */
  readonly line?: number;
  /** The first line of the function that holds `line`; 0 for a Lua main chunk. */
  readonly functionLine?: number;
  /** The last line of that function, where its Lua source was read. */
  readonly functionEndLine?: number;
  /** The whole text of a chunk that was loaded from a string. */
  readonly source?: string;
  /** The numbers of the first 32 traces that started here, for use with `jit.dump`. */
  readonly traceNumbers?: readonly number[];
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
}

/** A tree of stacks in columns. A stack's parent always has a lower index than the stack. */
export interface StackTable {
  /** The stack that this one extends by a frame, or -1 for an outermost frame. */
  readonly parent: Int32Array;
  /** The innermost frame, as an index into `Profile.frames`. */
  readonly frame: Int32Array;
}

/** What was measured: one row for each stack and VM state, or for each allocation site. */
export interface RowTable {
  /** An index into `Profile.stacks`. */
  readonly stack: Int32Array;
  /** The VM state of each row. Memory profiles and folded text have none. */
  readonly state?: readonly VmState[];
  /**
   * For each site of a memprof dump, the sum of the squares of the sizes that it allocated, in whole
   * KiB². A diff tells from it whether bytes came in many blocks, or in a few by chance.
   */
  readonly squaredSizes?: Float64Array;
}

/** What a column of values counts: bytes for `*_space`, blocks for `*_objects`. */
export type Metric =
  | 'samples'
  | 'alloc_space'
  | 'alloc_objects'
  | 'inuse_space'
  | 'inuse_objects'
  | 'peak_space'
  | 'survived_space'
  | 'survived_objects'
  | 'shortlived_space'
  | 'shortlived_objects';

export type { Warning };

/** The answer to one or more dumps. It is plain data, and nothing changes it once it is made. */
export interface Profile {
  readonly kind: ProfileKind;
  /** May hold frames that no row reaches, as it does after filtering. */
  readonly frames: readonly Frame[];
  readonly stacks: StackTable;
  readonly rows: RowTable;
  /** For each metric that was measured, a value for each row. */
  readonly values: Readonly<Partial<Record<Metric, Float64Array>>>;
  /** The whole heap of one recorded process. Filters leave it as it is. */
  readonly heap?: HeapSummary;
  /** The text of each Lua file that was found in the source roots, by `Frame.file`. */
  readonly sources?: ReadonlyMap<string, string>;
  /** The format and totals of each dump that went in. */
  readonly dumps: readonly DumpInfo[];
  readonly warnings: readonly Warning[];
}
