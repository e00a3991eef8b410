// Follows several servers at once, stores their windows, and hands them to one reader.

import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import type { Warning } from '@ljprof/base';
import { type Address, LoginRefused } from '@ljprof/remote';
import { type FollowOptions, type RawWindow, ServerFollower } from './follow-server';
import type { ProfileWindow, WatchOptions } from './options';
import { Outbox } from './outbox';
import { readWindow } from './read-window';
import { ServerNames } from './server-names';
import { FolderStore, PyroscopeStore } from './stores';
import { WindowArchives } from './window-archives';
import { windowName } from './window-names';

/** For each store, shared out among the servers. */
const MOST_QUEUED_BYTES = 64 * 2 ** 20;
/** How far the reader may fall behind: this many windows, and two more for each server. */
const MOST_UNREAD = 64;

interface Shared {
  readonly options: FollowOptions;
  readonly names: ServerNames;
  readonly mostBytes: number;
  readonly folder?: FolderStore;
  readonly pyroscope?: PyroscopeStore;
  readonly give: (window: ProfileWindow) => void;
}

async function watchServer(address: Address, shared: Shared): Promise<void> {
  const { options, names, mostBytes, folder, pyroscope, give } = shared;
  const warn = (warning: Warning): void => options.onWarning({ ...warning, source: address.label });
  const [files, pushes] = [folder, pyroscope].map(
    (store) => store && new Outbox({ trouble: store.trouble, mostBytes, warn }),
  );
  const archives = new WindowArchives(options);
  const stem = names.stemOf(address);

  async function keep(raw: RawWindow): Promise<void> {
    const { startTime, from, to } = raw.stretch;
    const time = { startTime, duration: to - from };
    const name = windowName(stem, startTime, to - from);
    const instance = names.instanceOf(address, raw.status.instance);
    const window = await readWindow(raw, { name, instance }, options);
    const { profile } = window;
    if (pyroscope) pushes?.add({ ...time, ...pyroscope.deliveryOf(profile) });
    if (folder) files?.add({ ...time, ...folder.deliveryOf(name, await archives.archive(window)) });
    const path = folder && (await files?.tried()) ? join(folder.folder, name) : undefined;
    give({ address: address.label, ...time, profile, ...(path && { path }) });
  }

  try {
    await new ServerFollower(address, options, keep).run();
  } finally {
    await Promise.all([files?.close(), pushes?.close()]);
  }
}

/** A server that refuses the login is left out, unless all do. */
async function watchServers(
  addresses: readonly Address[],
  shared: Shared,
  stop: () => void,
): Promise<void> {
  let refusals = 0;
  const watches = addresses.map((address) =>
    watchServer(address, shared).catch((error: unknown) => {
      if (error instanceof LoginRefused && ++refusals < addresses.length)
        return shared.options.onWarning({
          code: 'not-recorded',
          message: `not watched: ${error.message}`,
        });
      stop();
      throw error;
    }),
  );
  await Promise.allSettled(watches);
  await Promise.all(watches);
}

/** A password that has to be asked for is asked for once, and not at every reconnection. */
function remembering(password: WatchOptions['password']): WatchOptions['password'] {
  if (typeof password !== 'function') return password;
  const answers = new Map<string, Promise<string>>();
  return (user, address) => {
    const answer = answers.get(address) ?? password(user, address);
    answers.set(address, answer);
    return answer;
  };
}

export async function* watch(
  addresses: readonly Address[],
  options: WatchOptions,
): AsyncGenerator<ProfileWindow, void, undefined> {
  const { output, keep, push, onWarning = () => undefined } = options;
  const folder = output === undefined ? undefined : await FolderStore.open(output);
  const pyroscope = push && (await PyroscopeStore.open(push));
  const stopping = new AbortController();
  const { signal } = stopping;
  setMaxListeners(0, signal);
  function stop(): void {
    stopping.abort();
    pyroscope?.hurry();
  }
  if (options.signal?.aborted) stop();
  options.signal?.addEventListener('abort', stop);

  const unread: ProfileWindow[] = [];
  let wake = (): void => undefined;
  function give(window: ProfileWindow): void {
    if (unread.push(window) > MOST_UNREAD + 2 * addresses.length) {
      const { address, startTime } = unread.shift() as ProfileWindow;
      const message = `the window of ${new Date(startTime).toISOString()} is skipped, as its reader has fallen behind`;
      onWarning({ code: 'skipped', message, source: address });
    }
    wake();
  }

  const names = new ServerNames(addresses);
  const stems = addresses.map((address) => names.stemOf(address));
  const sweeping = keep === undefined ? undefined : folder?.sweep(keep, stems, signal, onWarning);
  const shared: Shared = {
    options: { ...options, password: remembering(options.password), signal, onWarning },
    mostBytes: MOST_QUEUED_BYTES / addresses.length,
    names,
    folder,
    pyroscope,
    give,
  };
  const watching = watchServers(addresses, shared, stop);
  let hasEnded = false;
  const ended = Promise.allSettled([watching]).then(() => {
    hasEnded = true;
    wake();
  });
  try {
    while (!hasEnded || unread.length > 0) {
      const window = unread.shift();
      if (window) yield window;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
    await watching;
  } finally {
    options.signal?.removeEventListener('abort', stop);
    stop();
    await Promise.all([ended, sweeping]);
    await pyroscope?.close();
  }
}
