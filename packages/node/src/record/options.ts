import { LjprofError, printable } from '@ljprof/base';
import { type Address, DEFAULT_MAX_SIZE } from '@ljprof/remote';

/**
 * `cpu` samples stacks from outside the process, or else with `jit.profile` inside it. `native` is the same, but
 * fails if it cannot have native frames. `memory` records allocations with memprof. `heap` takes a
 * snapshot of who holds the Lua heap.
 */
export type RecordMode = 'cpu' | 'native' | 'memory' | 'heap';

/** A process of this machine, or a program to run with its arguments, which keeps this process's standard streams. */
export type ProcessTarget = { readonly pid: number } | { readonly command: readonly string[] };

export const DEFAULTS = { seconds: 30, interval: 10, maxSize: DEFAULT_MAX_SIZE } as const;

/** The `seconds` of a recording that has no limit. */
export const NO_LIMIT_SECONDS = 2 ** 32;

/** How far the recording of one server has come. */
export interface RecordProgress {
  /** As it was given, less its user and password. */
  readonly address: string;
  /** Milliseconds recorded so far. */
  readonly elapsed: number;
  /** The most milliseconds that are left; 0 once the profiler has stopped, and `Infinity` if there is no limit. */
  readonly left: number;
  /** What the server has recorded so far. */
  readonly bytes: number;
  /** How many of those have arrived. */
  readonly fetchedBytes: number;
  /** For `memory`: how many more cycles of the collector it takes to tell a leak from garbage. */
  readonly cyclesLeft?: number;
  /** For `heap`: how many objects have been walked. */
  readonly objects?: number;
  /** For how many milliseconds the server has not answered, if it seems stuck. */
  readonly silence?: number;
}

/** What to record, and how. */
export interface RecordOptions {
  /** `cpu` by default. */
  readonly mode?: RecordMode;
  /** Sample with `jit.profile`, even where the sampler could run. */
  readonly inProcess?: boolean;
  /**
   * How long to record: 30 by default, and a command to its end. Without it, `memory` stops once leaks can be told
   * from garbage, or after 300. `heap` stops when its snapshot is whole.
   */
  readonly seconds?: number;
  /** Milliseconds between samples; 10 by default. */
  readonly interval?: number;
  /** Also sample where every fiber waits, as the metric `wall`. */
  readonly wall?: boolean;
  /**
   * Milliseconds. Record until the event loop has stalled for this long, or for `seconds` if that is given, and keep
   * only the last seconds.
   */
  readonly untilStall?: number;
  /** For `memory`: end with two full collections, which stall the server while they run. */
  readonly collect?: boolean;
  /** The server stops when it has recorded this many bytes; 512 MiB by default. */
  readonly maxSize?: number;
  /** Set it to false to leave the Lua source out. */
  readonly sources?: boolean;
  /** Keep the string literals and comments of the Lua source, which are otherwise blanked. */
  readonly fullSource?: boolean;
  /** Who logs in to a binary port, unless the address says. */
  readonly user?: string;
  /** That user's password, unless the address has one. A function is called only if one is needed. */
  readonly password?: string | ((user: string, address: string) => Promise<string>);
  /** Accepts a risk to the server: a long pause for `collect`, or memprof with a symbol flood that cannot be stopped. */
  readonly acceptRisk?: boolean;
  /** The `.ljprof` file to keep. Without it, only the profile is given. */
  readonly output?: string;
  /** Stops the recording early, and what there is becomes the result. Before it has begun, it rejects. */
  readonly signal?: AbortSignal;
  /** Called a few times a second. */
  readonly onProgress?: (progress: RecordProgress) => void;
}

export interface TargetOptions extends RecordOptions {
  /** Asked before anything that is a risk to the server, unless the risk is accepted already. */
  readonly confirm?: (risk: string) => Promise<boolean>;
  /** End with where every fiber is at that moment. */
  readonly stacks?: boolean;
}

const MODES: readonly RecordMode[] = ['cpu', 'native', 'memory', 'heap'];
/** For each number, the most that it may be, and its unit. */
const LIMITS = {
  seconds: [7 * 24 * 3600, 'seconds'],
  interval: [60_000, 'milliseconds'],
  untilStall: [60_000, 'milliseconds'],
  maxSize: [2 ** 40, 'bytes'],
} as const;

export function checkRecordOptions(options: RecordOptions, target: Address | ProcessTarget): void {
  const refuse = (message: string): never => {
    throw new LjprofError('bad-option', message);
  };
  const { mode = 'cpu', interval, collect } = options;
  if (!MODES.includes(mode))
    refuse(`mode must be cpu, native, memory or heap, not "${printable(String(mode))}"`);
  for (const [name, [most, unit]] of Object.entries(LIMITS)) {
    const value = options[name as keyof typeof LIMITS];
    if (value !== undefined && !(typeof value === 'number' && value > 0 && value <= most))
      refuse(`${name} must be above 0, and at most ${most} ${unit}`);
  }
  if (interval !== undefined && !Number.isInteger(interval))
    refuse('the interval must be a whole number of milliseconds');
  if (mode === 'memory' && interval !== undefined)
    refuse('a memory recording has every allocation, and so no interval');
  if (mode === 'heap' && interval !== undefined) refuse('a heap snapshot has no interval');
  if ((mode === 'memory' || mode === 'heap') && (options.wall || options.untilStall))
    refuse(`a ${mode} recording has neither waits nor stalls`);
  if ((options.untilStall ?? Infinity) < 2 * (interval ?? DEFAULTS.interval))
    refuse(
      'a stall to wait for must be at least two intervals long; lower --interval for a shorter one',
    );
  if (mode !== 'memory' && collect) refuse('only a memory recording can end with a collection');
  if (options.inProcess && mode !== 'cpu')
    refuse(`a ${mode} recording cannot be taken with jit.profile, in the process`);
  if ('label' in target) return;
  if (mode === 'memory' || mode === 'heap')
    refuse(`a ${mode} recording needs the server's address`);
  if ('pid' in target && !(Number.isInteger(target.pid) && target.pid > 0))
    refuse('a process id is a whole number above 0');
  if ('pid' in target && options.inProcess)
    refuse("recording in the process needs the server's address");
  if ('command' in target && !target.command[0]) refuse('the command is empty');
}
