import { setTimeout as sleep } from 'node:timers/promises';

const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [500, 30_000];

/** The waits between tries of something that keeps failing. */
export class Retries {
  private failures = 0;
  private lastReason?: string;

  get isFailing(): boolean {
    return this.failures > 0;
  }

  /** Notes a failure. True if its reason is news, so that a long outage takes one line of a log. */
  fail(reason: string): boolean {
    const isNews = reason !== this.lastReason;
    this.failures++;
    this.lastReason = reason;
    return isNews;
  }

  succeed(): void {
    this.failures = 0;
    this.lastReason = undefined;
  }

  /** Each wait is about twice the last. The jitter keeps those that failed together from coming back together. */
  async wait(signal: AbortSignal, atLeast = 0): Promise<void> {
    const longest = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** (this.failures - 1));
    const milliseconds = Math.max(atLeast, longest * (0.5 + Math.random() / 2));
    await sleep(milliseconds, undefined, { signal }).catch(() => undefined);
  }
}
