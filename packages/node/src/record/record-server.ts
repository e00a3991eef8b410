import { tmpdir } from 'node:os';
import { basename, dirname } from 'node:path';
import { LjprofError, type Warning } from '@ljprof/base';
import type { Engine } from '@ljprof/profile';
import { type Description, orAbort } from '@ljprof/read';
import {
  type Address,
  capture,
  type Captured,
  greet,
  type Login,
  Session,
  type Status,
  Wire,
} from '@ljprof/remote';
import { archiveOf } from './archive';
import { fetchSources } from './fetch-sources';
import type { RecordMode, RecordOptions, RecordProgress } from './options';
import { Spool } from './spool';

const ENGINES: Readonly<Record<RecordMode, Engine>> = {
  cpu: 'jit.profile',
  native: 'sysprof',
  memory: 'memprof',
};

export interface ServerOptions extends RecordOptions {
  /** Asked before sysprof starts, unless the risk is accepted already. */
  readonly confirm?: (risk: string) => Promise<boolean>;
}

async function loginOf(address: Address, options: RecordOptions): Promise<Login | undefined> {
  const user = address.user ?? options.user;
  if (user === undefined) return undefined;
  const password = address.password ?? options.password ?? '';
  return {
    user,
    password: typeof password === 'string' ? password : await password(user, address.label),
  };
}

function progressOf(address: string, status: Status, fetchedBytes: number): RecordProgress {
  const { elapsed, seconds, reason, size, cycles = 0, cyclesNeeded } = status;
  return {
    address,
    elapsed,
    left: reason ? 0 : Math.max(0, 1000 * seconds - elapsed),
    bytes: size,
    fetchedBytes,
    ...(cyclesNeeded && { cyclesLeft: Math.max(0, cyclesNeeded - cycles) }),
  };
}

function describe({ label }: Address, mode: RecordMode, { status, loss }: Captured): Description {
  return {
    engine: ENGINES[mode],
    serverVersion: status.server,
    instance: status.instance ?? basename(label),
    startTime: status.startTime,
    duration: status.elapsed,
    interval: mode === 'memory' ? undefined : status.interval,
    cpuTime: status.cpuTime,
    stoppedBy: loss ? 'link' : status.reason,
    collected: (status.collected && !loss) || undefined,
  };
}

function lossText({ message }: LjprofError, label: string, mode: RecordMode): string {
  const crash = mode === 'native' ? '; sysprof may have crashed it' : '';
  return message.slice(`${label}: `.length) + crash;
}

/** Records one server, and gives the bytes of the `.ljprof` file to `use`. */
export async function recordServer<Result>(
  address: Address,
  options: ServerOptions,
  use: (archive: AsyncIterable<Uint8Array>, warnings: Warning[]) => Promise<Result>,
): Promise<Result> {
  const { mode = 'cpu', output, signal, onProgress } = options;
  const { label } = address;
  signal?.throwIfAborted();
  // Before the server is touched, so that a folder that cannot be written costs it nothing.
  const data = await Spool.open(output ? dirname(output) : tmpdir(), output ?? tmpdir());
  const wire = Wire.connect(address);
  try {
    const greeted = greet(wire, () => loginOf(address, options));
    const session = new Session(await orAbort(greeted, signal), label);
    let captured: Captured;
    let sources = new Map<string, Uint8Array>();
    try {
      captured = await capture(
        session,
        {
          ...options,
          mode,
          max_size: options.maxSize,
          force: options.acceptRisk,
          onStatus: (status, fetched) => onProgress?.(progressOf(label, status, fetched)),
        },
        (piece) => data.add(piece),
      );
      if (!captured.loss) sources = await fetchSources(session, data, options);
    } finally {
      await session.close();
      wire.close();
    }

    const loss = captured.loss && lossText(captured.loss, label, mode);
    if (loss && data.size === 0)
      throw new LjprofError('record-failed', `${loss}; nothing had arrived`, { source: label });
    const warnings = loss
      ? [{ code: 'cut', message: `${loss}; what had arrived is kept`, source: label }]
      : [];
    return await use(
      archiveOf(describe(address, mode, captured), sources, data, options),
      warnings,
    );
  } finally {
    wire.close();
    await data.close();
  }
}
