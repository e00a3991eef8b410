import type { Profile } from '@ljprof/profile';
import type { PushOptions, PushResult } from './options';
import type { Pusher } from './pusher';

/**
 * Sends a profile to Grafana Pyroscope, in as many parts as the server's default limits
 * call for. It rejects with an `LjprofError`: `bad-option` before anything is sent, or `push-failed`.
 */
export async function pushProfile(profile: Profile, options: PushOptions): Promise<PushResult> {
  const { push } = await import('./push');
  return push(profile, options);
}

/** For sending many profiles to one place. */
export async function openPusher(options: PushOptions): Promise<Pusher> {
  const { Pusher } = await import('./pusher');
  return new Pusher(options);
}
