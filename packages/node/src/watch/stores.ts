// The places to which windows go: a folder, and Pyroscope.

import { access, constants, mkdir } from 'node:fs/promises';
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { printable, type Warning } from '@ljprof/base';
import type { Profile } from '@ljprof/profile';
import { openPusher, type Pusher } from '@ljprof/remote';
import { reasonOf, writeError } from '../input/system-error';
import { writeRecording } from '../output/to-file';
import { deleteWindowsBefore } from './old-windows';
import type { WatchOptions } from './options';
import type { DeliveryFailure, Parcel } from './outbox';

/** A sweep lists the whole folder. */
const [SWEEPS_IN_KEEP, LONGEST_SWEEP_WAIT_MS] = [20, 600_000];
/** How long the last pushes may take, once the watch has been stopped. */
const LAST_PUSH_MS = 10_000;

type Delivery = Pick<Parcel, 'bytes' | 'deliver'>;

export class FolderStore {
  readonly trouble: string;

  private constructor(readonly folder: string) {
    this.trouble = `cannot write to ${printable(folder)}`;
  }

  /** Before any server is touched, so that a folder that cannot be written costs it nothing. */
  static async open(folder: string): Promise<FolderStore> {
    await mkdir(folder, { recursive: true })
      .then(() => access(folder, constants.W_OK))
      .catch((error) => Promise.reject(writeError(error, folder)));
    return new FolderStore(folder);
  }

  deliveryOf(name: string, archive: Uint8Array): Delivery {
    const { folder } = this;
    const write = async (): Promise<undefined> => {
      await mkdir(folder, { recursive: true });
      await writeRecording([archive], join(folder, name));
    };
    const failureOf = (error: Error): DeliveryFailure => ({
      reason: reasonOf(error.cause ?? error),
    });
    return { bytes: archive.length, deliver: () => write().catch(failureOf) };
  }

  /** Deletes the files of these servers as they get older than `keep` seconds, until the signal. */
  async sweep(
    keep: number,
    stems: readonly string[],
    signal: AbortSignal,
    warn: (warning: Warning) => void,
  ): Promise<void> {
    const wait = Math.min((1000 * keep) / SWEEPS_IN_KEEP, LONGEST_SWEEP_WAIT_MS);
    for (let lastReason: string | undefined; !signal.aborted;) {
      const reason = await deleteWindowsBefore(Date.now() - 1000 * keep, this.folder, stems).then(
        () => undefined,
        reasonOf,
      );
      const message = `cannot delete old windows: ${reason}`;
      if (reason && reason !== lastReason)
        warn({ code: 'not-deleted', message, source: printable(this.folder) });
      lastReason = reason;
      await sleep(wait, undefined, { signal }).catch(() => undefined);
    }
  }
}

export class PyroscopeStore {
  readonly trouble: string;
  private readonly givingUp = new AbortController();
  private deadline?: NodeJS.Timeout;

  private constructor(private readonly pusher: Pusher) {
    this.trouble = `cannot push to ${pusher.origin}`;
    setMaxListeners(0, this.givingUp.signal);
  }

  static async open(options: NonNullable<WatchOptions['push']>): Promise<PyroscopeStore> {
    return new PyroscopeStore(await openPusher(options));
  }

  /** A try goes on from the first part that has not arrived. */
  deliveryOf(profile: Profile): Delivery {
    const { pusher } = this;
    const { signal } = this.givingUp;
    const parts = pusher.prepare(profile);
    const tooLate = { reason: `no answer within ${LAST_PUSH_MS / 1000} s of the stop` };
    let mayHaveArrived = false;
    const send = async (part: (typeof parts)[number]): Promise<DeliveryFailure | undefined> =>
      mayHaveArrived && (await pusher.isStored(part, signal))
        ? undefined
        : pusher.send(part, signal);
    return {
      bytes: parts.reduce((sum, { body }) => sum + body.length, 0),
      async deliver() {
        for (; parts.length > 0; parts.shift()) {
          const failure = await send(parts[0]).catch(() => tooLate);
          mayHaveArrived = failure !== undefined;
          if (failure) return failure;
        }
        return undefined;
      },
    };
  }

  /** From now on, pushes have only a little time. */
  hurry(): void {
    this.deadline ??= setTimeout(() => this.givingUp.abort(), LAST_PUSH_MS);
  }

  close(): Promise<void> {
    clearTimeout(this.deadline);
    return this.pusher.close();
  }
}
