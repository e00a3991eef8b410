import type { VmState } from '@ljprof/base';
import {
  addDumpInfo,
  addStates,
  type FrameKind,
  NO_STACK,
  type Profile,
  topFunctions,
  totalOf,
  valuesOf,
} from '@ljprof/profile';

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
  readonly staleLuaStacks: number;
  readonly vmstate: Readonly<Partial<Record<VmState, number>>>;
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
}

function rowsOf(profile: Profile): FunctionRow[] {
  return topFunctions(profile).map(
    ({ frame: { name, kind, file, line, functionLine }, self, total }) => ({
      name,
      kind,
      self,
      total,
      file,
      line: kind === 'native' ? (functionLine ?? line) : line,
    }),
  );
}

function rank(rows: readonly FunctionRow[], top: number): CpuSummary['lua'] {
  return {
    bySelf: rows.filter(({ self }) => self > 0).slice(0, top),
    byTotal: rows.toSorted((a, b) => b.total - a.total).slice(0, top),
  };
}

/** A trace is its function, compiled, so its samples count as that function's own. */
function withLuaSelf(profile: Profile, rows: readonly FunctionRow[]): FunctionRow[] {
  const { stacks, frames } = profile;
  const self = new Map<string, number>();
  valuesOf(profile).forEach((value, row) => {
    const leaf = profile.rows.stack[row];
    const isTrace = frames[stacks.frame[leaf]].kind === 'trace' && stacks.parent[leaf] !== NO_STACK;
    const { name } = frames[stacks.frame[isTrace ? stacks.parent[leaf] : leaf]];
    self.set(name, (self.get(name) ?? 0) + value);
  });
  return rows
    .filter(({ kind }) => kind === 'lua')
    .map((row) => ({ ...row, self: self.get(row.name) ?? 0 }))
    .sort((a, b) => b.self - a.self || b.total - a.total);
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
  const samples = valuesOf(profile);
  profile.rows.state?.forEach(
    (state, row) => (vmstate[state] = (vmstate[state] ?? 0) + samples[row]),
  );
  const info = profile.dumps.length > 0 ? addDumpInfo(profile.dumps) : undefined;
  const rows = rowsOf(profile);
  return {
    kind: 'cpu',
    complete: info?.complete ?? true,
    samples: totalOf(profile),
    staleLuaStacks: info?.kind === 'sysprof' ? info.staleLuaStacks : 0,
    vmstate: addStates([vmstate]),
    lua: rank(withLuaSelf(profile, rows), top),
    native: rank(
      rows.filter(({ kind }) => kind !== 'lua' && kind !== 'trace'),
      top,
    ),
    traces: tracesOf(profile, rows, top),
  };
}
