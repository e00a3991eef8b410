import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatCount, LjprofError, type Warning } from '@ljprof/base';
import { PprofEncoder } from '@ljprof/formats';
import { LEFT_OUT, type Profile, shortenStacks } from '@ljprof/profile';
import type { PushOptions, PushResult } from './options';
import { type Part, splitProfile } from './parts';
import { openConnections } from './connections';
import { type Failure, post } from './request';
import { type Label, targetOf } from './target';

/** Pyroscope cuts a deeper stack's innermost frames, which gives its value to the wrong function. */
const MAX_DEPTH = 1000;
/** Just under the default rate limit of 4 MiB a second. */
const BYTES_PER_MILLISECOND = 4000;
const ATTEMPTS = 5;
const FIRST_BACKOFF = 500;
const LONGEST_WAIT = 60_000;

type Warn = (code: string, message: string) => void;

export async function push(profile: Profile, options: PushOptions): Promise<PushResult> {
  const target = targetOf(options);
  const warnings: Warning[] = [];
  const warn: Warn = (code, message) => {
    warnings.push({ code, message });
    options.onWarning?.({ code, message });
  };

  const shortened = shortenStacks(profile, MAX_DEPTH);
  const parts = splitProfile(new PprofEncoder(shortened, options));
  if (shortened !== profile) {
    const rule = `Pyroscope keeps ${formatCount(MAX_DEPTH)} frames of a stack`;
    warn('deep-stacks', `${rule}, so deeper ones are sent with ${LEFT_OUT} for their middle`);
  }

  const labels = [
    { name: '__name__', value: profile.kind === 'cpu' ? 'process_cpu' : 'memory' },
    // Otherwise the server takes alloc_* for running totals, and drops the first that it sees.
    { name: '__delta__', value: 'false' },
    ...target.labels,
  ];
  const dispatcher = openConnections(target.url);
  try {
    for (const [index, part] of parts.entries()) {
      if (index > 0) await pause(part.bytes / BYTES_PER_MILLISECOND, options.signal);
      const body = pushRequest(labels, part);
      const send = (): Promise<Failure | undefined> =>
        post(target, dispatcher, body, options.signal);
      const reason = await deliver(send, warn, options.signal);
      if (reason === undefined) continue;
      const stored = index > 0 ? `; ${index} of the profile's ${parts.length} parts arrived` : '';
      throw new LjprofError(
        'push-failed',
        `cannot push to ${target.url.origin}: ${reason}${stored}`,
      );
    }
  } finally {
    await dispatcher.destroy();
  }
  return { parts: parts.length, warnings };
}

/** `push.v1.PushRequest`, in protobuf's JSON form. */
function pushRequest(labels: readonly Label[], { gzipped }: Part): string {
  const samples = [{ ID: randomUUID(), rawProfile: gzipped.toString('base64') }];
  return JSON.stringify({ series: [{ labels, samples }] });
}

/** Posts until the server accepts, or gives the reason for giving up. */
async function deliver(
  send: () => Promise<Failure | undefined>,
  warn: Warn,
  signal?: AbortSignal,
): Promise<string | undefined> {
  for (let attempt = 1; ; attempt++) {
    const failure = await send();
    if (!failure?.isTransient) return failure?.reason;
    if (attempt === ATTEMPTS) return `${failure.reason} (tried ${ATTEMPTS} times)`;

    // The jitter keeps a fleet that was refused together from coming back together.
    const backoff = FIRST_BACKOFF * 2 ** (attempt - 1) * (0.5 + Math.random() / 2);
    const wait = failure.retryAfter ?? backoff;
    const seconds = `${Number((wait / 1000).toFixed(1))} s`;
    if (wait > LONGEST_WAIT) return `${failure.reason} (the server asks for a wait of ${seconds})`;
    warn('retry', `${failure.reason}; trying again in ${seconds}`);
    await pause(wait, signal);
  }
}

async function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  // `sleep` would wrap the signal's reason in an error of its own.
  await sleep(Math.ceil(milliseconds), undefined, { signal }).catch(() => signal?.throwIfAborted());
}
