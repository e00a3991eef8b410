import { parseAddress } from '@ljprof/remote';
import { checkWatchOptions, type ProfileWindow, type WatchOptions } from './options';

/**
 * Records the CPU of running Tarantools without an end, and gives a window of each every 15 seconds. It outlives
 * a server's restart and a store that is down, and tells `onWarning` of both. Leaving the loop stops it, and so
 * does `signal`. It rejects for a wrong option, a folder that cannot be written, or if no server accepts the login.
 */
export async function* watchProfiles(
  addresses: string | readonly string[],
  options: WatchOptions = {},
): AsyncGenerator<ProfileWindow, void, undefined> {
  const servers = [addresses].flat().map(parseAddress);
  checkWatchOptions(servers, options);
  const { watch } = await import('./watch');
  yield* watch(servers, options);
}
