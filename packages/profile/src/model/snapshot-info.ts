/** The objects of one type in a heap. */
export interface TypeCensus {
  /** As Lua names it, or `upvalue` or `prototype`. */
  readonly type: string;
  /** How many were reached. */
  readonly objects: number;
  /** Their own sizes, without what they hold. */
  readonly bytes: number;
}

/** The threads that stand at one place. */
export interface ThreadCensus {
  /** A `fiber` is Tarantool's. */
  readonly kind: 'fiber' | 'coroutine';
  /** Such as `in serve_upload (uploads.lua:28)`, or `ended and not joined`. */
  readonly place: string;
  readonly count: number;
}

/** What a heap snapshot says of the whole process. Sizes are in bytes, and filters leave them as they are. */
export interface SnapshotInfo {
  /** What `collectgarbage('count')` gave when the walk began, garbage included. */
  readonly luaHeap?: number;
  /** What the walk reached of that. It is the profile's total, and the spare room in the VM's tables of strings and finalizers. */
  readonly reached: number;
  /** How many objects it reached. */
  readonly objects: number;
  /** Of the tuples that Lua refers to. They are outside the Lua heap. */
  readonly pinnedTuples: number;
  /** The resident memory of the whole process. */
  readonly resident?: number;
  /** What is used of Tarantool's arenas: memtx's tuples and indexes, and the runtime arena. */
  readonly arenas?: number;
  /** Largest first. */
  readonly types: readonly TypeCensus[];
  /** Fibers and coroutines, the most numerous first. */
  readonly threads: readonly ThreadCensus[];
  /** What the walk took of the thread, in milliseconds of CPU: in all, and at most at a time. */
  readonly walk?: {
    readonly cpu: number;
    readonly longestSlice: number;
    readonly compiled: boolean;
  };
}
