// Starts a recording in a server, and follows it to its end.

import { setTimeout as sleep } from 'node:timers/promises';
import { formatBytes, type LjprofError } from '@ljprof/base';
import { recordFailure } from './failure';
import { openServerFile, readPastServer } from './server-file';
import { type AgentOptions, PROMPT_MS, type Refusal, type Session } from './session';
import type { Status } from './status';
import type { Wire } from './wire';

const POLL_MS = 500;
const MOST_PIECE_BYTES = 8 * 2 ** 20;
/** Each request allocates, which a memory recording would show. A snapshot's requests wait in the server. */
const PAUSES_MS: Readonly<Record<string, number>> = { memory: 1000, heap: 0 };
/** A server takes a moment to see that the last client has died. */
const BUSY_RETRY_MS = 200;
/** How long past its own limit, or after its end, a server may take to stop the profiler. */
const GRACE_MS = 6000;
/** How long after the recording's end a server that is stuck may take to come back. */
const STUCK_SECONDS = 600;
/** After this much silence a server counts as stuck. */
const SILENT_SECONDS = 2;
/** A server notices its size limit up to one cycle of its collector late, but never by this much. */
const MOST_EXCESS_BYTES = 64 * 2 ** 30;

export const DEFAULT_MAX_SIZE = 512 * 2 ** 20;

export interface CaptureOptions extends AgentOptions {
  /** Stops the recording early. What there is, is kept. */
  readonly signal?: AbortSignal;
  /** Asked before anything that is a risk to the server, unless `force` is set. */
  readonly confirm?: (risk: string) => Promise<boolean>;
  /** `silence` is for how many milliseconds the server has seemed stuck, or 0. */
  readonly onStatus?: (status: Status, fetchedBytes: number, silence: number) => void;
}

export interface Captured {
  readonly status: Status;
  /** Why the data is not whole, if it is not. */
  readonly loss?: LjprofError;
}

function refusalError(label: string, { refusal, message }: Refusal, mode: string): LjprofError {
  const advice: Record<string, string> = {
    denied: '; or record without --native, for Lua stacks alone',
    risky: '; nothing was recorded, and --yes accepts that risk',
    unavailable:
      mode === 'memory'
        ? '; record the CPU instead, where --state gc shows what keeps the collector busy'
        : '',
  };
  return recordFailure(label, message + (Object.hasOwn(advice, refusal) ? advice[refusal] : ''));
}

export async function start(session: Session, options: CaptureOptions): Promise<Status> {
  const { every, gives_way } = options;
  const { mode, seconds, interval, max_size, collect, in_process, sources, full_source } = options;
  const asked = { mode, seconds, interval, max_size, collect, in_process, sources, full_source };
  const { wall, stacks, until_stall } = options;
  const open = (force?: boolean): Promise<Status | Refusal> => {
    options.signal?.throwIfAborted();
    return session.open({ ...asked, every, gives_way, wall, stacks, until_stall, force });
  };
  const isRefused = (reply: Status | Refusal, code: string): reply is Refusal =>
    'refusal' in reply && reply.refusal === code;

  let reply = await open(options.force);
  if (isRefused(reply, 'busy')) reply = await sleep(BUSY_RETRY_MS).then(() => open(options.force));
  if (isRefused(reply, 'risky') && (await options.confirm?.(reply.message)))
    reply = await open(true);
  if ('refusal' in reply) throw refusalError(session.label, reply, mode);
  return reply;
}

/** Gives the data to `keep` piece by piece. A link that drops midway is a `loss`, and no failure. */
export async function capture(
  session: Session,
  wire: Wire,
  options: CaptureOptions,
  keep: (piece: Uint8Array) => Promise<void>,
): Promise<Captured> {
  const { signal, onStatus, max_size: maxSize = DEFAULT_MAX_SIZE } = options;
  const pause = PAUSES_MS[options.mode] ?? POLL_MS;
  let status = await start(session, options);
  const started = performance.now() - status.elapsed;
  const end = started + 1000 * status.seconds;
  let fetched = 0;

  /** Waits for a poll. If the server is stuck at the end, the samples may be within reach without it. */
  async function poll(): Promise<Awaited<ReturnType<Session['poll']>>> {
    wire.patience = Math.max(0, end - performance.now()) / 1000 + STUCK_SECONDS;
    const most = Math.min(session.pieceSize * Math.ceil(wire.delay / PROMPT_MS), MOST_PIECE_BYTES);
    const reply = session.poll(
      signal?.aborted === true || performance.now() > end + GRACE_MS,
      most,
    );
    for (;;) {
      const answer = await Promise.race([reply, sleep(POLL_MS, undefined, { ref: false })]);
      if (answer) return answer;
      if (wire.silence < SILENT_SECONDS) continue;
      const elapsed = status.reason ? status.elapsed : Math.min(performance.now(), end) - started;
      onStatus?.({ ...status, elapsed }, fetched, 1000 * wire.silence);
      const rest =
        wire.isLocal && (await readPastServer(status, session.token, fetched, signal?.aborted));
      if (!rest) continue;
      reply.catch(() => undefined);
      wire.close();
      const reason = signal?.aborted ? 'request' : 'time';
      const last = { ...status, elapsed: Math.round(elapsed), reason, finished: true };
      return { status: last, piece: rest, hasMore: false };
    }
  }

  onStatus?.(status, fetched, 0);
  for (let hasMore = false, stopping = 0; ;) {
    if (!hasMore) {
      const wait = stopping > 0 ? 10 : Math.max(10, Math.min(pause, end - performance.now()));
      await sleep(wait, undefined, signal?.aborted ? {} : { signal }).catch(() => undefined);
    }
    const reply = await poll().catch((error: LjprofError) => error);
    if (reply instanceof Error) return { status, loss: reply };
    ({ status, hasMore } = reply);
    await keep(reply.piece);
    fetched += reply.piece.length;
    onStatus?.(status, fetched, 0);

    if (status.finished && !hasMore) return { status };
    const rest =
      status.finished && wire.isLocal && (await openServerFile(status, session.token, fetched));
    if (rest) {
      for await (const piece of rest) {
        await keep(piece);
        onStatus?.(status, (fetched += piece.length), 0);
      }
      return { status };
    }
    if (!hasMore && (status.reason || signal?.aborted || performance.now() > end + GRACE_MS))
      stopping += 10;
    const fault =
      fetched > maxSize + MOST_EXCESS_BYTES
        ? `it sent ${formatBytes(fetched)}, far more than was asked for`
        : stopping > GRACE_MS && 'the server did not stop the profiler';
    if (fault) return { status, loss: recordFailure(session.label, fault) };
  }
}
