import { setTimeout as sleep } from 'node:timers/promises';
import { LjprofError, type Warning } from '@ljprof/base';
import type { Profile } from '@ljprof/profile';
import type { PushOptions, PushResult } from './options';
import { Pusher, type PushRequest, type Warn } from './pusher';
import { type Failure, TOO_OLD } from './request';

/** Just under the default rate limit of 4 MiB a second. */
const BYTES_PER_MILLISECOND = 4000;
const ATTEMPTS = 5;
const FIRST_BACKOFF = 500;
const LONGEST_WAIT = 60_000;

export async function push(profile: Profile, options: PushOptions): Promise<PushResult> {
  const { signal } = options;
  const warnings: Warning[] = [];
  const warn: Warn = (code, message) => {
    warnings.push({ code, message });
    options.onWarning?.({ code, message });
  };

  const pusher = new Pusher(options);
  try {
    const parts = pusher.prepare(profile, warn);
    // Parts go in order, so an earlier push has left only the first ones.
    let stored = 0;
    while (parts[stored]?.hasOwnTime && (await pusher.isStored(parts[stored], signal))) stored++;
    if (stored > 0) {
      const what =
        stored === parts.length
          ? 'this profile'
          : `${stored} of the profile's ${parts.length} parts`;
      warn('already-stored', `the server has ${what} already, and does not get that again`);
    }
    for (const [index, part] of [...parts.entries()].slice(stored)) {
      if (index > stored) await pause(part.bytes / BYTES_PER_MILLISECOND, signal);
      const failure = await deliver(() => pusher.send(part, signal), warn, signal);
      if (failure === undefined) continue;
      const advice = adviceOn(failure, parts, index);
      throw new LjprofError(
        'push-failed',
        `cannot push to ${pusher.origin}: ${failure.reason}${advice}`,
      );
    }
    return { parts: parts.length, warnings };
  } finally {
    await pusher.close();
  }
}

/** `arrived` counts the parts that the server has. */
function adviceOn({ reason }: Failure, parts: readonly PushRequest[], arrived: number): string {
  if (arrived === 0) return reason.startsWith(TOO_OLD) ? '; --time now dates it at the push' : '';
  const again = `pushing again with --time ${new Date(parts[0].time).toISOString()} sends the rest`;
  return `; ${arrived} of the profile's ${parts.length} parts arrived, and ${again}`;
}

/** Posts until the server accepts, or gives the failure at which it gave up. */
async function deliver(
  send: () => Promise<Failure | undefined>,
  warn: Warn,
  signal?: AbortSignal,
): Promise<Failure | undefined> {
  for (let attempt = 1; ; attempt++) {
    const failure = await send();
    if (!failure?.isTransient) return failure;
    if (attempt === ATTEMPTS)
      return { ...failure, reason: `${failure.reason} (tried ${ATTEMPTS} times)` };

    // The jitter keeps a fleet that was refused together from coming back together.
    const backoff = FIRST_BACKOFF * 2 ** (attempt - 1) * (0.5 + Math.random() / 2);
    const wait = failure.retryAfter ?? backoff;
    const seconds = `${Number((wait / 1000).toFixed(1))} s`;
    if (wait > LONGEST_WAIT)
      return { ...failure, reason: `${failure.reason} (the server asks for a wait of ${seconds})` };
    warn('retry', `${failure.reason}; trying again in ${seconds}`);
    await pause(wait, signal);
  }
}

async function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  // `sleep` would wrap the signal's reason in an error of its own.
  await sleep(Math.ceil(milliseconds), undefined, { signal }).catch(() => signal?.throwIfAborted());
}
