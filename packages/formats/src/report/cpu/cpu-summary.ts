import type { VmState } from '@ljprof/base';
import { axisName, type ThreadRow, threadsOf } from '@ljprof/views';
import {
  addDumpInfo,
  addStates,
  buildCallTree,
  type Burst,
  CALLERS_UNKNOWN_FRAME,
  type CallTree,
  type CollectorWork,
  collectorWork,
  ESTIMATED_CALLERS_FRAME,
  filterProfile,
  findBursts,
  type FrameKind,
  isComplete,
  longestTurns,
  type LongTurn,
  NO_LUA_FRAMES,
  type Profile,
  samplesWithCallers,
  sumByFunction,
  sumByOwner,
  totalOf,
  valuesOf,
} from '@ljprof/profile';
import { type StallRow, stallRows } from '../latency';
import { type JitSummary, summarizeJit } from './jit-sections';
import { type RequestRow, requestsOf } from './server-sections';

/** They stand for callers, and are no code. */
const MARKS = [CALLERS_UNKNOWN_FRAME.name, ESTIMATED_CALLERS_FRAME.name];

export interface FunctionRow {
  readonly name: string;
  readonly kind: FrameKind;
  readonly self: number;
  readonly total: number;
  readonly file?: string;
  readonly line?: number;
}

export interface TraceRow {
  readonly name: string;
  readonly samples: number;
  /** The numbers of the traces that started there. A merged profile has none. */
  readonly numbers: readonly number[];
}

/** What `report --json` prints for a CPU profile. */
export interface CpuSummary {
  readonly kind: 'cpu';
  readonly complete: boolean;
  readonly samples: number;
  /** While there are any, the totals of Lua functions are lower bounds. */
  readonly samplesWithoutCallers: number;
  /** Only with `--callers estimated`. */
  readonly samplesWithEstimatedCallers?: number;
  readonly staleLuaStacks: number;
  readonly vmstate: Readonly<Partial<Record<VmState, number>>>;
  /** Only for a server that the sampler found serving requests. */
  readonly requests?: readonly RequestRow[];
  readonly threads?: readonly ThreadRow[];
  /**
   * Only from the sampler: the C functions by their Lua names, such as `json.encode`, and the VM's own work,
   * such as `[gc]`. Their self includes the native code beneath them, as that of `lua` then does.
   */
  readonly cFunctions?: readonly FunctionRow[];
  /** A Lua function's self includes its traces. */
  readonly lua: {
    readonly bySelf: readonly FunctionRow[];
    readonly byTotal: readonly FunctionRow[];
  };
  /** Native functions, builtins and the VM's states, with their self as the flame graph shows it. */
  readonly native: {
    readonly bySelf: readonly FunctionRow[];
    readonly byTotal: readonly FunctionRow[];
  };
  readonly traces: readonly TraceRow[];
  /** Only for a recording, as is `collector`. */
  readonly jit?: JitSummary;
  readonly collector?: readonly CollectorWork[];
  /** What the ends of a burst are fractions of. Without one there is no order, and so no burst. */
  readonly axis?: string;
  readonly bursts: readonly Burst[];
  /** Only for a recording that says when the event loop turned. */
  readonly stalls?: readonly StallRow[];
  /** Only for a recording with a clock. */
  readonly turns?: readonly LongTurn[];
}

/** By self, largest first. A trace is its function, compiled, so its samples count as that function's own too. */
function rowsOf(tree: CallTree): FunctionRow[] {
  const { self, total } = sumByFunction(tree, tree);
  const owned = sumByOwner(tree, tree.self);
  return tree.functions
    .map(({ name, kind, file, line, functionLine }, at) => ({
      name,
      kind,
      self: kind === 'lua' ? owned[at] : self[at],
      total: total[at],
      file,
      line: kind === 'native' ? (functionLine ?? line) : line,
    }))
    .filter((row) => row.total > 0 && row.kind !== 'group' && !MARKS.includes(row.name))
    .sort((a, b) => b.self - a.self || b.total - a.total);
}

function rank(rows: readonly FunctionRow[], top: number): CpuSummary['lua'] {
  return {
    bySelf: rows.filter(({ self }) => self > 0).slice(0, top),
    byTotal: rows.toSorted((a, b) => b.total - a.total).slice(0, top),
  };
}

function tracesOf({ frames }: Profile, rows: readonly FunctionRow[], top: number): TraceRow[] {
  return rows
    .filter(({ kind }) => kind === 'trace')
    .slice(0, top)
    .map(({ name, total }) => {
      const numbers = frames.flatMap((frame) => (frame.name === name && frame.traceNumbers) || []);
      return { name, samples: total, numbers: [...new Set(numbers)].sort((a, b) => a - b) };
    });
}

export function summarizeCpu(profile: Profile, top: number): CpuSummary {
  const vmstate: Partial<Record<VmState, number>> = {};
  const samples = valuesOf(profile, 'samples');
  profile.rows.state?.forEach(
    (state, row) => (vmstate[state] = (vmstate[state] ?? 0) + samples[row]),
  );
  const info = profile.dumps.length > 0 ? addDumpInfo(profile.dumps) : undefined;
  const rows = rowsOf(buildCallTree(profile, 'samples'));
  const isFromSampler = profile.inputs?.every(({ engine }) => engine === 'sampler');
  const inLua = isFromSampler
    ? rowsOf(
        buildCallTree(
          filterProfile({ ...profile, order: undefined }, { frames: 'lua' }),
          'samples',
        ),
      )
    : rows;
  const cFunctions = inLua.filter(
    ({ kind, name }) => kind !== 'lua' && kind !== 'trace' && name !== NO_LUA_FRAMES,
  );
  const estimated = samplesWithCallers(profile, 'estimated');
  const turns = longestTurns(profile).slice(0, top);
  return {
    kind: 'cpu',
    complete: isComplete(profile),
    samples: totalOf(profile, 'samples'),
    samplesWithoutCallers: samplesWithCallers(profile, 'unknown'),
    ...(estimated > 0 && { samplesWithEstimatedCallers: estimated }),
    staleLuaStacks: info?.kind === 'sysprof' ? info.staleLuaStacks : 0,
    vmstate: addStates([vmstate]),
    requests: requestsOf(profile, top),
    threads: threadsOf(profile),
    ...(isFromSampler && { cFunctions: rank(cFunctions, top).bySelf }),
    lua: rank(
      inLua.filter(({ kind }) => kind === 'lua'),
      top,
    ),
    native: rank(
      rows.filter(({ kind }) => kind !== 'lua' && kind !== 'trace'),
      top,
    ),
    traces: tracesOf(profile, rows, top),
    jit: summarizeJit(profile, top),
    collector: collectorWork(profile)?.slice(0, top),
    axis: profile.order && axisName(profile.order, profile),
    bursts: findBursts(profile).slice(0, top),
    stalls: stallRows(profile, top),
    ...(turns.length > 0 && { turns }),
  };
}
