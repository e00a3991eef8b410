/** A server's running count of requests, at a time in milliseconds since its recording began. */
interface Reading {
  readonly time: number;
  readonly count: number;
}

/**
 * Shares a server's requests out among its windows. The count is read just after each window's end, and is
 * interpolated to the end itself. So no request is lost or counted twice.
 */
export class RequestCounts {
  private readings: Reading[] = [{ time: 0, count: 0 }];
  private given = 0;
  private isCounted = false;

  add(time: number, count: number | undefined): void {
    if (count === undefined) return;
    this.isCounted = true;
    this.readings.push({ time, count });
  }

  /** The requests since the last call, up to `time`. Undefined for a server that counts none. */
  takeUntil(time: number): number | undefined {
    const last = this.readings.findLastIndex((reading) => reading.time <= time);
    this.readings = this.readings.slice(Math.max(0, last));
    const [before, after = before] = this.readings;
    const share = after.time > before.time ? (time - before.time) / (after.time - before.time) : 0;
    const total = Math.round(before.count + Math.max(0, share) * (after.count - before.count));
    const count = Math.max(0, total - this.given);
    this.given += count;
    return this.isCounted ? count : undefined;
  }
}
