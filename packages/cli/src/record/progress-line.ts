import { formatBytes, formatPlural } from '@ljprof/base';
import { bar } from '@ljprof/formats';
import type { RecordProgress } from '@ljprof/node';
import { note } from '../terminal/messages';
import { clearLine, drawLine, hasLiveLine } from '../terminal/progress';

const seconds = (milliseconds: number): string => `${Math.ceil(milliseconds / 1000)} s`;

function describe(all: readonly RecordProgress[], untilStall?: number): string {
  const sum = (of: (each: RecordProgress) => number): number =>
    all.reduce((total, each) => total + of(each), 0);
  const size = formatBytes(sum(({ bytes }) => bytes));
  const { elapsed, left, cyclesLeft } = all.reduce((a, b) => (b.left > a.left ? b : a));
  const stuck = all.find(({ silence }) => silence);
  if (stuck)
    return `${stuck.address} has not answered for ${seconds(stuck.silence ?? 0)}; ${left > 0 && left < Infinity ? `${seconds(left)} left` : 'waiting for it'}`;
  if (left === 0)
    return `Fetching ${formatBytes(sum(({ fetchedBytes }) => fetchedBytes))} of ${size}`;
  if (all[0].objects !== undefined)
    return `Walking the heap for ${seconds(elapsed)}: ${formatPlural(
      sum(({ objects = 0 }) => objects),
      'object',
    )}, ${size}`;
  if (untilStall) return `Waiting for a stall of ${untilStall} ms; ${seconds(elapsed)} so far`;
  if (cyclesLeft === undefined)
    return `Recording ▕${bar(elapsed / (elapsed + left), 20)}▏ ${seconds(left)} left, ${size}`;
  const cycles = cyclesLeft > 0 ? `${formatPlural(cyclesLeft, 'more collector cycle')}, ` : '';
  return `Recording for ${seconds(elapsed)}: ${cycles}at most ${seconds(left)} left, ${size}`;
}

/** One line for all the servers. Where it cannot be drawn again, only the start is told. */
export class ProgressLine {
  private readonly latest = new Map<number, RecordProgress>();
  private readonly silent = new Set<number>();
  private readonly isLive: boolean;

  constructor(
    hasTerminal: boolean,
    private readonly untilStall?: number,
  ) {
    this.isLive = hasTerminal && hasLiveLine();
  }

  update(server: number, progress: RecordProgress): void {
    if (!this.latest.has(server)) {
      const { address, elapsed, left, cyclesLeft } = progress;
      const time = seconds(elapsed + left);
      const until = this.untilStall
        ? `until a stall of ${this.untilStall} ms${left < Infinity ? `, for at most ${time}` : ''}`
        : progress.objects !== undefined
          ? 'until its heap has been walked'
          : left === Infinity
            ? 'to its end'
            : cyclesLeft === undefined
              ? `for ${time}`
              : `until leaks can be told from garbage, for at most ${time}`;
      this.clear();
      note(`recording ${address} ${until}; Ctrl-C stops early and keeps what there is`);
    }
    if (progress.silence && !this.silent.has(server) && !this.isLive) {
      this.silent.add(server);
      note(`${progress.address} does not answer, and may be stuck; waiting for it`);
    }
    this.latest.set(server, progress);
    if (this.isLive) drawLine(describe([...this.latest.values()], this.untilStall));
  }

  clear(): void {
    if (this.isLive) clearLine();
  }
}
