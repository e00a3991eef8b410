// Records a server through its console or its binary port.

import { basename } from 'node:path';
import { LjprofError } from '@ljprof/base';
import { type Description, hasSamples, orAbort } from '@ljprof/read';
import {
  type Address,
  capture,
  type Captured,
  greet,
  type Login,
  NoGreeting,
  recordFailure,
  Session,
  type Status,
  Wire,
} from '@ljprof/remote';
import { fetchSources } from './fetch-sources';
import { findListener } from './find-listener';
import {
  NO_LIMIT_SECONDS,
  type RecordOptions,
  type TargetOptions,
  type RecordProgress,
} from './options';
import { recordProcess } from './record-process';
import { SourceLines } from './source-lines';
import type { Spool } from './spool';
import type { Take } from './take';

/** How long a server gets for its greeting before we look for its process. */
const FIRST_GREETING_SECONDS = 2;
const STACKS_GREETING_SECONDS = 0.5;
/** How much silence we still wait for once the recording is asked to stop. */
export const STOPPING_SECONDS = 3;

export async function loginOf(
  address: Address,
  options: RecordOptions,
): Promise<Login | undefined> {
  const user = address.user ?? options.user;
  if (user === undefined) return undefined;
  const password = address.password ?? options.password ?? '';
  return {
    user,
    password: typeof password === 'string' ? password : await password(user, address.label),
  };
}

function progressOf(
  address: string,
  status: Status,
  fetchedBytes: number,
  silence: number,
): RecordProgress {
  const { elapsed, seconds, reason, size, cycles = 0, cyclesNeeded, objects } = status;
  return {
    address,
    elapsed,
    left: reason
      ? 0
      : seconds >= NO_LIMIT_SECONDS
        ? Infinity
        : Math.max(0, 1000 * seconds - elapsed),
    bytes: size,
    fetchedBytes,
    ...(cyclesNeeded && { cyclesLeft: Math.max(0, cyclesNeeded - cycles) }),
    ...(objects !== undefined && { objects }),
    ...(silence > 0 && { silence }),
  };
}

function describe({ label }: Address, { status, loss }: Captured): Description {
  const { engine, startTime, cpuTime, requests, memory, errors, firstError } = status;
  return {
    engine,
    serverVersion: status.server,
    instance: status.instance ?? basename(label),
    startTime,
    duration: status.elapsed,
    interval: hasSamples(engine) ? status.interval : undefined,
    cpuTime,
    requests,
    memory,
    errors,
    firstError,
    stoppedBy: loss ? 'link' : status.reason,
    collected: (status.collected && !loss) || undefined,
  };
}

async function recordSession(
  address: Address,
  wire: Wire,
  session: Session,
  options: TargetOptions,
  data: Spool,
): Promise<Take> {
  const { label } = address;
  const { mode = 'cpu', onProgress } = options;
  const lines = new SourceLines();
  const captured = await capture(
    session,
    wire,
    {
      ...options,
      mode,
      max_size: options.maxSize,
      force: options.acceptRisk,
      in_process: options.inProcess,
      full_source: options.fullSource,
      until_stall: options.untilStall,
      onStatus: (...status) => onProgress?.(progressOf(label, ...status)),
    },
    (piece) => data.add(mode === 'memory' || mode === 'heap' ? piece : lines.pass(piece)),
  );
  const loss = captured.loss?.message.slice(`${label}: `.length);
  if (loss && data.size === 0) throw recordFailure(label, `${loss}; nothing had arrived`);
  const server = captured.status.engine === 'sampler' ? lines : session;
  // Only the samples know which seconds a flight recorder has kept.
  const kept = options.untilStall && {
    startTime: undefined,
    duration: undefined,
    cpuTime: undefined,
    requests: undefined,
  };
  return {
    description: { ...describe(address, captured), ...kept },
    // A snapshot has the names of its functions in itself.
    sources: mode === 'heap' ? new Map() : await fetchSources(server, data, options),
    warnings: loss
      ? [{ code: 'cut', message: `${loss}; what had arrived is kept`, source: label }]
      : [],
  };
}

async function recordConnected(
  address: Address,
  options: TargetOptions,
  data: Spool,
  wire: Wire,
  greetingSeconds?: number,
): Promise<Take> {
  const { signal } = options;
  const hurry = (): void => wire.hurry(STOPPING_SECONDS);
  signal?.addEventListener('abort', hurry);
  try {
    const greeted = greet(wire, () => loginOf(address, options), greetingSeconds);
    const session = new Session(await orAbort(greeted, signal), address.label);
    return await recordSession(address, wire, session, options, data).finally(() => {
      hurry();
      return session.close();
    });
  } finally {
    signal?.removeEventListener('abort', hurry);
    wire.close();
  }
}

/** A server of this machine that does not greet is recorded by its process. */
async function recordStuck(
  address: Address,
  pid: number,
  options: TargetOptions,
  data: Spool,
): Promise<Take> {
  const { label: source } = address;
  const take = await recordProcess({ pid }, options, data).catch((error: unknown) => {
    if (!(error instanceof LjprofError)) throw error;
    throw recordFailure(
      source,
      `it gave no greeting, so its thread may be stuck; ${error.message}`,
    );
  });
  const message = `it gave no greeting, so its thread may be stuck; its process, ${pid}, was recorded`;
  return {
    ...take,
    description: { ...take.description, instance: basename(source) },
    warnings: [{ code: 'no-greeting', message, source }, ...take.warnings],
  };
}

export async function recordServer(
  address: Address,
  options: TargetOptions,
  data: Spool,
): Promise<Take> {
  const wire = Wire.connect(address);
  const canSample = options.mode !== 'memory' && options.mode !== 'heap' && !options.inProcess;
  if (!canSample) return recordConnected(address, options, data, wire);
  const seconds = options.stacks ? STACKS_GREETING_SECONDS : FIRST_GREETING_SECONDS;
  try {
    return await recordConnected(address, options, data, wire, seconds);
  } catch (error) {
    if (!(error instanceof NoGreeting) && (wire.wasConnected || wire.silence < seconds))
      throw error;
  }
  const pid = wire.isLocal ? await findListener(address.target) : undefined;
  return pid === undefined
    ? recordConnected(address, options, data, Wire.connect(address))
    : recordStuck(address, pid, options, data);
}
