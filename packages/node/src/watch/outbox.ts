// Holds the windows of one server that a store has yet to take.

import { formatPlural, type Warning } from '@ljprof/base';
import { Retries } from './retries';

/** An hour of the default windows, which is the oldest that Pyroscope takes by default. */
const MOST_WINDOWS = 240;
const LONGEST_ASKED_WAIT_MS = 300_000;

export interface DeliveryFailure {
  readonly reason: string;
  /** Whether the store refused this window, and would do so again. */
  readonly isAboutProfile?: boolean;
  /** The wait that the store asked for, in milliseconds. */
  readonly retryAfter?: number;
}

export interface Parcel {
  readonly startTime: number;
  readonly duration: number;
  readonly bytes: number;
  /** One try. It gives nothing for success. */
  deliver(): Promise<DeliveryFailure | undefined>;
}

export interface OutboxOptions {
  /** What a message says has failed, such as `cannot push to http://localhost:4040`. */
  readonly trouble: string;
  readonly mostBytes: number;
  readonly warn: (warning: Warning) => void;
}

/** Delivers in order, and tries again with growing waits. When it is full, it drops the oldest that waits. */
export class Outbox {
  private readonly waiting: Parcel[] = [];
  private readonly retries = new Retries();
  private readonly closing = new AbortController();
  private delivering?: Promise<void>;
  private onTried?: () => void;

  constructor(private readonly options: OutboxOptions) {}

  add(parcel: Parcel): void {
    const { waiting, options } = this;
    waiting.push(parcel);
    const bytes = (): number => waiting.reduce((sum, each) => sum + each.bytes, 0);
    while (waiting.length > MOST_WINDOWS || (waiting.length > 1 && bytes() > options.mostBytes))
      this.drop(waiting.splice(0, 1), `${options.trouble}, and the queue is full`);
    this.delivering ??= this.deliverAll();
  }

  /** Resolves once all is delivered, or a try has failed. True if nothing is left. */
  async tried(): Promise<boolean> {
    if (this.delivering && !this.retries.isFailing)
      await Promise.race([
        this.delivering,
        new Promise<void>((resolve) => (this.onTried = resolve)),
      ]);
    return !this.delivering;
  }

  /** Gives what waits one more try, and drops it if that fails. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.delivering;
  }

  private drop(parcels: readonly Parcel[], why: string): void {
    const last = parcels[parcels.length - 1];
    const [from, to] = [parcels[0].startTime, last.startTime + last.duration].map((time) =>
      new Date(time).toISOString(),
    );
    const message = `dropped ${formatPlural(parcels.length, 'window')}, from ${from} to ${to}: ${why}`;
    this.options.warn({ code: 'dropped', message });
  }

  private async deliverAll(): Promise<void> {
    const { waiting, retries, closing, options } = this;
    for (let parcel = waiting.shift(); parcel; parcel = waiting.shift()) {
      const isLastTry = closing.signal.aborted;
      const failure = await parcel.deliver();
      const why = `${options.trouble}: ${failure?.reason}`;
      if (!failure) {
        if (retries.isFailing)
          options.warn({ code: 'resumed', message: 'its windows are stored again' });
        retries.succeed();
      } else if (failure.isAboutProfile) this.drop([parcel], why);
      else if (isLastTry) this.drop([parcel, ...waiting.splice(0)], why);
      else {
        waiting.unshift(parcel);
        // A refusal for the rate has other numbers each time.
        if (retries.fail(failure.reason.replace(/\d+/g, '')))
          options.warn({ code: 'retry', message: `${why}; trying again` });
        this.onTried?.();
        await retries.wait(
          closing.signal,
          Math.min(failure.retryAfter ?? 0, LONGEST_ASKED_WAIT_MS),
        );
      }
    }
    this.delivering = undefined;
  }
}
