// What the agent says of its recording. Nothing from a server is used before it is checked here.

import type { Engine, InputInfo } from '@ljprof/profile';
import { memoryOf, unescapeText } from '@ljprof/read';

export interface Status {
  readonly engine: Engine;
  /** Why the samples are taken in the process, though that was not asked for. */
  readonly fallback?: string;
  readonly server: string;
  readonly instance?: string;
  /** By the server's clock, in milliseconds since 1970. */
  readonly startTime: number;
  /** The server's limit. */
  readonly seconds: number;
  readonly interval: number;
  /** In milliseconds. */
  readonly elapsed: number;
  /** Bytes recorded so far. */
  readonly size: number;
  /** The collector's cycles so far, and how many tell a leak from garbage. */
  readonly cycles?: number;
  readonly cyclesNeeded?: number;
  /** How many objects a snapshot has so far. */
  readonly objects?: number;
  /** Why it ended, once it has. */
  readonly reason?: string;
  /** Whether the profiler has stopped, and so written all. */
  readonly finished: boolean;
  readonly collected: boolean;
  /** Milliseconds of CPU that the process used while it was recorded. */
  readonly cpuTime?: number;
  readonly requests?: number;
  readonly memory?: InputInfo['memory'];
  /** How many errors the agent has caught in its own work, and the first. */
  readonly errors?: number;
  readonly firstError?: string;
  /** The server's process, and its descriptor of the file that the sampler or memprof writes. */
  readonly pid?: number;
  readonly descriptor?: number;
  /** Where in that file the next piece starts. */
  readonly offset?: number;
}

export type Fields = Readonly<Record<string, unknown>>;

const ENGINES: readonly Engine[] = ['sampler', 'jit.profile', 'memprof', 'heap'];

/** The last moment that a `Date` can hold, which is more than any count here. */
const LARGEST = 8.64e15;

function amount(value: unknown): number | undefined {
  return typeof value === 'number' && value >= 0 && value <= LARGEST ? value : undefined;
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? unescapeText(value.slice(0, 3000)) : undefined;
}

export function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

export function parseStatus(fields: Fields): Status | undefined {
  const [startTime, seconds, interval, elapsed, size] = [
    fields.startTime,
    fields.seconds,
    fields.interval,
    fields.elapsed,
    fields.size,
  ].map(amount);
  const server = textOf(fields.server);
  const engine = ENGINES.find((name) => name === fields.engine);
  if (!engine || !server || !seconds || !interval) return undefined;
  if (startTime === undefined || elapsed === undefined || size === undefined) return undefined;
  return {
    engine,
    fallback: textOf(fields.fallback),
    server,
    instance: textOf(fields.instance) || undefined,
    startTime,
    seconds,
    interval,
    elapsed,
    size,
    objects: amount(fields.objects),
    cycles: amount(fields.cycles),
    cyclesNeeded: amount(fields.cyclesNeeded),
    reason: textOf(fields.reason),
    finished: fields.finished === true,
    collected: fields.collected === true,
    cpuTime: amount(fields.cpuTime),
    requests: amount(fields.requests),
    memory: memoryOf(fields.memory),
    errors: amount(fields.errors) || undefined,
    firstError: textOf(fields.firstError),
    pid: amount(fields.pid),
    descriptor: amount(fields.descriptor),
    offset: amount(fields.offset),
  };
}
