// Follows a recording that is cut into stretches, for as long as it runs.

import { setTimeout as sleep } from 'node:timers/promises';
import { type CaptureOptions, start } from './capture';
import { recordFailure } from './failure';
import { readSamplerFile } from './server-file';
import type { Session } from './session';
import type { Status } from './status';
import type { Wire } from './wire';

const POLL_MS = 1000;
const STOPPING_POLL_MS = 20;
/** How long a server may take to stop the profiler. */
const STOPPING_MS = 6000;
/** The sampler makes a cut at its first look after the cut is due, which is up to 1.5 intervals later. */
const CUT_DELAY_INTERVALS = 2;
const NO_LIMIT_SECONDS = 2 ** 32;
/** The most that waits in a server for a client that does not fetch it. */
const MOST_BACKLOG_BYTES = 32 * 2 ** 20;
const REWIND_BYTES = 64 * 2 ** 10;
/** A server that is stuck still has the samples that say why. But to another machine, the link may be dead. */
const STUCK_SECONDS = 600;

export interface StreamOptions extends Omit<CaptureOptions, 'onStatus'> {
  readonly every: number;
}

export interface StreamPiece {
  /** As the server last gave it. */
  readonly status: Status;
  readonly piece: Uint8Array;
  /** For how many milliseconds the server has not answered. */
  readonly silence: number;
}

/**
 * Gives the samples until the recording ends, as it does after `signal`. A link that drops is an error. While a
 * server of this machine is stuck, they come from the sampler's file.
 */
export async function* streamSamples(
  session: Session,
  wire: Wire,
  options: StreamOptions,
): AsyncGenerator<StreamPiece> {
  const { signal, every, seconds = NO_LIMIT_SECONDS, max_size = MOST_BACKLOG_BYTES } = options;
  let status = await start(session, { ...options, seconds, max_size });
  /** The bytes that were read from the file, and that the server is yet to send. */
  let readAhead = 0;
  let stoppingFor = 0;
  wire.patience = wire.isLocal ? Infinity : STUCK_SECONDS;

  for (let rewind = false; ;) {
    const reply = session.poll(signal?.aborted === true, undefined, rewind);
    let answer: Awaited<typeof reply> | undefined;
    while (!(answer = await Promise.race([reply, sleep(POLL_MS, undefined, { ref: false })]))) {
      // After a rewind that has not been answered, no offset is known to hold.
      const piece: Uint8Array | undefined =
        wire.isLocal && !rewind
          ? await readSamplerFile(status, session.token, (status.offset ?? 0) + readAhead)
          : undefined;
      readAhead += piece?.length ?? 0;
      yield { status, piece: piece ?? new Uint8Array(), silence: 1000 * wire.silence };
    }
    status = answer.status;
    const received = performance.now();
    const piece = answer.piece.subarray(readAhead);
    readAhead -= answer.piece.length - piece.length;
    yield { status, piece, silence: 0 };

    if (status.finished && !answer.hasMore) return;
    // It follows an answer at once, when the server is least likely to get stuck.
    rewind = !rewind && !answer.hasMore && (status.offset ?? 0) >= REWIND_BYTES;
    if (answer.hasMore || rewind) continue;
    if (status.reason || signal?.aborted) {
      if ((stoppingFor += STOPPING_POLL_MS) > STOPPING_MS)
        throw recordFailure(session.label, 'the server did not stop the profiler');
      await sleep(STOPPING_POLL_MS);
      continue;
    }
    const started = received - status.elapsed;
    const sinceCut = performance.now() - started - CUT_DELAY_INTERVALS * status.interval;
    const untilCut = every - (((sinceCut % every) + every) % every);
    await sleep(Math.min(POLL_MS, Math.ceil(untilCut)), undefined, { signal }).catch(
      () => undefined,
    );
  }
}
