// A dump sees only the Lua heap, and only the blocks that are born while it runs. What the agent notes
// of the whole process shows what else grew, and how long the collector takes.
import { formatBytes, formatCount } from '@ljprof/base';
import type { MemprofInfo } from '../../model/dump-info';
import { CYCLES_TO_JUDGE, type Growth, type RecordingVerdict } from '../../model/leak-findings';
import type { Profile } from '../../model/profile';
import type { InputInfo, ProcessMemory } from '../../model/provenance';

type Readings = NonNullable<InputInfo['memory']>;

const MIB = 2 ** 20;
/** Network buffers, the WAL and the allocators' spare slabs move resident memory and the arenas by less. */
const LEAST_GROWTH = 8 * MIB;
/** What the runtime arena counts for a fiber's stack, most of which is never touched. */
const FIBER_STACK = MIB;
/** A pool of fibers follows the load. It must gain this many, and half of what it had. */
const LEAST_FIBER_GROWTH = 50;
/** The allocator's headers and holes, as a share of the blocks. */
const ALLOCATOR_OVERHEAD = 0.5;
/** memprof keeps this in the Lua heap, so the collector waits for twice as much more. */
const PROFILER_BUFFER = 8 * MIB;

/** Its readings in order, or none unless it was read at both ends. */
function seriesOf({ start, between = [], end }: Readings, field: keyof ProcessMemory): number[] {
  if (start[field] === undefined || end[field] === undefined) return [];
  return [start, ...between, end].flatMap((reading) => reading[field] ?? []);
}

const gainOf = (series: readonly number[]): number => (series.at(-1) ?? 0) - (series[0] ?? 0);

/**
 * Garbage makes a size swing, and the profiler's start gives it one step. Growth lifts all of the last
 * third of the readings above all of the first, at a steady rate by a third of the gain.
 */
function keepsRising(series: readonly number[]): boolean {
  const third = Math.ceil(series.length / 3);
  const rise = Math.min(...series.slice(-third)) - Math.max(...series.slice(0, third));
  return rise >= gainOf(series) / 10;
}

function fromTo(series: readonly number[], format = formatBytes): string {
  return `from ${format(series[0])} to ${format(series[series.length - 1])}`;
}

function residentGrowth(memory: Readings, dump: MemprofInfo): Growth[] {
  const resident = seriesOf(memory, 'resident');
  const arenas = seriesOf(memory, 'arenas');
  // Pages stay resident once they were used, so it is the peaks that count.
  const ofLua =
    Math.max(gainOf(seriesOf(memory, 'luaHeap')), dump.peakLiveBytes - dump.earlierFreedBytes, 0) +
    ALLOCATOR_OVERHEAD * dump.peakLiveBytes;
  const ofArenas = Math.max(0, ...arenas.map((size) => size - arenas[0]));
  const amount = Math.round(gainOf(resident) - ofLua - (1 + ALLOCATOR_OVERHEAD) * ofArenas);
  if (amount < LEAST_GROWTH || !keepsRising(resident)) return [];
  const evidence = `Resident memory grew ${fromTo(resident)}, and at least ${formatBytes(amount)} of that is in neither the Lua heap nor Tarantool's arenas. memprof cannot see whose it is: look at malloc in C modules and FFI calls, and at fibers' stacks.`;
  return [{ what: 'resident', amount, evidence }];
}

function arenaGrowth(memory: Readings): Growth[] {
  const arenas = seriesOf(memory, 'arenas');
  const amount = gainOf(arenas) - FIBER_STACK * Math.max(0, gainOf(seriesOf(memory, 'fibers')));
  if (amount < LEAST_GROWTH || !keepsRising(arenas)) return [];
  const evidence = `Tarantool's arenas grew ${fromTo(arenas)}. That is data that was stored, or tuples that Lua still refers to; space:bsize() tells which.`;
  return [{ what: 'arenas', amount, evidence }];
}

function fiberGrowth(memory: Readings): Growth[] {
  const fibers = seriesOf(memory, 'fibers');
  const amount = gainOf(fibers);
  if (!(amount >= Math.max(LEAST_FIBER_GROWTH, fibers[0] / 2))) return [];
  const evidence = `The count of fibers grew ${fromTo(fibers, formatCount)}, and each has a stack outside the Lua heap; fiber.info() lists them.`;
  return [{ what: 'fibers', amount, evidence }];
}

/** A cycle of the collector takes as many bytes as the heap holds, which a dump with under two sweeps cannot show. */
function moreToRecord(verdict: RecordingVerdict, luaHeap: number, dump: MemprofInfo): number {
  const needed = (CYCLES_TO_JUDGE * (luaHeap + PROFILER_BUFFER)) / (dump.allocatedBytes || 1) - 1;
  return Math.max(verdict.moreToRecord ?? 0, verdict.sweeps < 2 ? needed : 0);
}

export interface ProcessFacts {
  /** In milliseconds. */
  readonly duration?: number;
  readonly memory?: Readings;
  readonly collected?: boolean;
  readonly stoppedBy?: string;
}

/** The findings of one recording, with what is known of its process. */
export function findingsWithProcess(
  { leaks, dumps: [dump] }: Profile,
  { duration, memory, collected = false, stoppedBy }: ProcessFacts,
): Profile['leaks'] {
  if (leaks?.recordings.length !== 1 || dump.kind !== 'memprof' || duration === undefined)
    return leaks;
  const [verdict] = leaks.recordings;
  const luaHeap = memory?.end.luaHeap;
  const process = {
    duration,
    collected,
    ...(luaHeap !== undefined && { luaHeap }),
    ...(stoppedBy === 'size' && { sizeLimit: dump.bytes }),
    growth: memory
      ? [...residentGrowth(memory, dump), ...arenaGrowth(memory), ...fiberGrowth(memory)]
      : [],
  };
  const estimate = verdict.cause === 'sweeps' &&
    luaHeap !== undefined && { moreToRecord: moreToRecord(verdict, luaHeap, dump) };
  return { ...leaks, recordings: [{ ...verdict, process, ...estimate }] };
}
