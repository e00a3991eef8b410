// The first member of a `.ljprof` archive. docs/recording-format.md describes it.

import { ensurePrintable, LjprofError, MANIFEST_NAME } from '@ljprof/base';
import type { Engine, InputInfo, ProcessMemory } from '@ljprof/profile';
import { FORMAT_VERSION, MOST_SOURCES, newerVersion } from './limits';

export const DATA_MEMBERS: Readonly<Record<Engine, string>> = {
  sampler: 'samples.txt',
  'jit.profile': 'samples.txt',
  sysprof: 'sysprof.bin',
  memprof: 'memprof.bin',
  heap: 'heap.bin',
};

export const hasSamples = (engine: Engine): boolean =>
  DATA_MEMBERS[engine] === DATA_MEMBERS.sampler;

/** What a recording says of itself, apart from its data. */
export interface Description extends Pick<InputInfo, 'requests' | 'memory'> {
  /** Whether `ljprof watch` wrote it, and so may delete it. */
  readonly isWindow?: boolean;
  readonly engine: Engine;
  readonly serverVersion?: string;
  readonly instance?: string;
  /** In milliseconds since 1970. */
  readonly startTime?: number;
  /** This and the next two are in milliseconds. */
  readonly duration?: number;
  /** As it was asked for. */
  readonly interval?: number;
  /** What the whole process used meanwhile. */
  readonly cpuTime?: number;
  /** Why the recording ended. */
  readonly stoppedBy?: string;
  /** How many errors the agent caught in its own work, and the first. */
  readonly errors?: number;
  readonly firstError?: string;
  /** Why the samples were taken in the process, though that was not asked for. */
  readonly fallback?: string;
  /** Whether a memory recording ends with two full collections. */
  readonly collected?: boolean;
}

export interface Manifest extends Description {
  /** Which member holds the text of each `Frame.file`. */
  readonly sources: readonly { readonly file: string; readonly member: string }[];
}

/** Some 270,000 years: the most that a `Date` holds. */
const LATEST_TIME = 8.64e15;
const MOST_TEXT_LENGTH = 1000;
const MOST_READINGS = 1000;

export function formatManifest({ startTime, ...manifest }: Manifest): string {
  const { sources, ...description } = manifest;
  const start = startTime === undefined ? undefined : new Date(startTime).toISOString();
  const fields = {
    format: 'ljprof',
    version: FORMAT_VERSION,
    ...description,
    startTime: start,
    sources,
  };
  return `${JSON.stringify(fields, null, 2)}\n`;
}

export function timeOf(value: unknown): number | undefined {
  return typeof value === 'number' && value >= 0 && value <= LATEST_TIME ? value : undefined;
}

function textOf(value: unknown): string | undefined {
  if (typeof value !== 'string' || value === '') return undefined;
  return ensurePrintable(value.slice(0, MOST_TEXT_LENGTH));
}

function processMemoryOf(value: unknown): ProcessMemory {
  const { luaHeap, resident, arenas, fibers } = Object(value) as Record<string, unknown>;
  return {
    luaHeap: timeOf(luaHeap),
    resident: timeOf(resident),
    arenas: timeOf(arenas),
    fibers: timeOf(fibers),
  };
}

export function memoryOf(value: unknown): InputInfo['memory'] {
  const { start, end, between } = Object(value) as Record<string, unknown>;
  if (!start || !end) return undefined;
  return {
    start: processMemoryOf(start),
    end: processMemoryOf(end),
    between: Array.isArray(between)
      ? between.slice(0, MOST_READINGS).map(processMemoryOf)
      : undefined,
  };
}

function fieldsOf(text: string): Record<string, unknown> | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Fields that it does not know are ignored, and so is a detail of the wrong type. */
export function parseManifest(text: string, source: string): Manifest {
  const damaged = (fault: string): LjprofError =>
    new LjprofError('damaged', `the recording's manifest ${fault}`, { source });
  const fields = fieldsOf(text);
  if (!fields) throw damaged('is not whole JSON');
  if (fields.format !== 'ljprof') {
    const message = `this archive is not a recording: its ${MANIFEST_NAME} is not ljprof's`;
    throw new LjprofError('not-a-dump', message, { source });
  }
  const { version, engine, sources } = fields;
  if (typeof version !== 'number' || version < 1) throw damaged('has no version');
  if (version > FORMAT_VERSION) throw newerVersion('the .ljprof format', version, source);
  if (typeof engine !== 'string' || !Object.hasOwn(DATA_MEMBERS, engine))
    throw damaged('names no known engine');

  return {
    engine: engine as Engine,
    serverVersion: textOf(fields.serverVersion),
    instance: textOf(fields.instance),
    startTime: timeOf(Date.parse(textOf(fields.startTime) ?? '')),
    duration: timeOf(fields.duration),
    interval: timeOf(fields.interval) || undefined,
    cpuTime: timeOf(fields.cpuTime),
    requests: timeOf(fields.requests),
    memory: memoryOf(fields.memory),
    errors: timeOf(fields.errors),
    firstError: textOf(fields.firstError),
    stoppedBy: textOf(fields.stoppedBy),
    collected: fields.collected === true,
    sources: (Array.isArray(sources) ? sources.slice(0, MOST_SOURCES) : []).filter(
      (entry) => typeof entry?.file === 'string' && typeof entry.member === 'string',
    ),
  };
}
