// Starts a recording in a server, and follows it to its end.

import { setTimeout as sleep } from 'node:timers/promises';
import { formatBytes, type LjprofError } from '@ljprof/base';
import { recordFailure } from './failure';
import type { AgentOptions, Refusal, Session } from './session';
import type { Status } from './status';

const POLL_MS = 250;
/** Each request allocates, which a memory recording would show. */
const MEMORY_POLL_MS = 500;
/** A server takes a moment to see that the last client has died. */
const BUSY_RETRY_MS = 200;
/** How long past its own limit, or after its end, a server may take to stop the profiler. */
const GRACE_MS = 3000;
/** A server notices its size limit late, but never by this much. */
const MOST_EXCESS_BYTES = 2 * 2 ** 30;

export const DEFAULT_MAX_SIZE = 512 * 2 ** 20;

export interface CaptureOptions extends AgentOptions {
  /** Stops the recording early. What there is, is kept. */
  readonly signal?: AbortSignal;
  /** Asked before sysprof starts, unless `force` is set. */
  readonly confirm?: (risk: string) => Promise<boolean>;
  readonly onStatus?: (status: Status, fetchedBytes: number) => void;
}

export interface Captured {
  readonly status: Status;
  /** Why the data is not whole, if it is not. */
  readonly loss?: LjprofError;
}

function refusalError(label: string, { refusal, message }: Refusal, mode: string): LjprofError {
  const instead =
    mode === 'native'
      ? 'record without --native, for Lua stacks from jit.profile'
      : 'record the CPU instead, where --state gc shows what keeps the collector busy';
  if (refusal === 'unavailable' && mode !== 'cpu')
    return recordFailure(label, `${message}; ${instead}`);
  if (refusal !== 'risky') return recordFailure(label, message);
  return recordFailure(label, `${message}; nothing was recorded, and --yes accepts that risk`);
}

async function start(session: Session, options: CaptureOptions): Promise<Status> {
  const { mode, seconds, interval, max_size, collect, confirm, signal } = options;
  const open = (force?: boolean): Promise<Status | Refusal> => {
    signal?.throwIfAborted();
    return session.open({ mode, seconds, interval, max_size, collect, force });
  };
  const isRefused = (reply: Status | Refusal, code: string): reply is Refusal =>
    'refusal' in reply && reply.refusal === code;

  let reply = await open(options.force);
  if (isRefused(reply, 'busy')) reply = await sleep(BUSY_RETRY_MS).then(() => open(options.force));
  if (mode === 'native' && isRefused(reply, 'risky') && (await confirm?.(reply.message)))
    reply = await open(true);
  if ('refusal' in reply) throw refusalError(session.label, reply, mode);
  return reply;
}

/** Gives the data to `keep` piece by piece. A link that drops midway is a `loss`, and no failure. */
export async function capture(
  session: Session,
  options: CaptureOptions,
  keep: (piece: Uint8Array) => Promise<void>,
): Promise<Captured> {
  const { signal, onStatus, max_size: maxSize = DEFAULT_MAX_SIZE } = options;
  const pause = options.mode === 'memory' ? MEMORY_POLL_MS : POLL_MS;
  let status = await start(session, options);
  const deadline = performance.now() + 1000 * (options.seconds ?? status.seconds) + GRACE_MS;
  let stoppingSince: number | undefined;
  let fetched = 0;
  const lost = (message: string): Captured => ({
    status,
    loss: recordFailure(session.label, message),
  });

  onStatus?.(status, fetched);
  for (let hasMore = false; ;) {
    if (!hasMore) {
      const left = 1000 * status.seconds - status.elapsed;
      const wait = stoppingSince === undefined ? Math.max(10, Math.min(pause, left)) : 10;
      await sleep(wait, undefined, signal?.aborted ? {} : { signal }).catch(() => undefined);
    }
    const stop = signal?.aborted === true || performance.now() > deadline;
    const reply = await session.poll(stop).catch((error: LjprofError) => error);
    if (reply instanceof Error) return { status, loss: reply };
    ({ status, hasMore } = reply);
    await keep(reply.piece);
    fetched += reply.piece.length;
    onStatus?.(status, fetched);

    if (fetched > maxSize + MOST_EXCESS_BYTES)
      return lost(`it sent ${formatBytes(fetched)}, far more than was asked for`);
    if (hasMore) continue;
    if (status.finished) return { status };
    if (stop || status.reason) stoppingSince ??= performance.now();
    if (stoppingSince !== undefined && performance.now() > stoppingSince + GRACE_MS)
      return lost('another profiler was started on top of this one, which stops when that does');
  }
}
