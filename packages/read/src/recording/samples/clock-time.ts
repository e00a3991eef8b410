// What a samples file says of clock time, beside its samples of CPU: the stalls, and where fibers wait.

import type { InputInfo, Profile } from '@ljprof/profile';
import type { Places } from './places';
import { describeRow, describeStall } from './sightings';
import { StallFinder } from './stalls';
import { Tally } from './tally';
import { Waits } from './waits';

const TIME = /^-?\d{1,13}(\.\d)?$/;

export interface Moment {
  /** In milliseconds since the start, as is `turn`, when the event loop last turned. */
  readonly time: number;
  readonly turn?: number;
  /** The milliseconds since the sample before. */
  readonly gap: number;
  /** The milliseconds of CPU that it stands for; 0 if the thread was off the CPU. */
  readonly cpu: number;
  /** The milliseconds that the thread's own clock has run since the sample before. */
  readonly own: number;
}

type Findings = Pick<
  InputInfo,
  | 'stalls'
  | 'stallCount'
  | 'awaitedStall'
  | 'idleShare'
  | 'waitRounds'
  | 'stillFibers'
  | 'runningFiber'
>;

export class ClockTime {
  /** Where the kept part of the recording starts, by the times in its lines. */
  origin = 0;
  hasTurned = false;
  /** The time of the last line. */
  private latest = 0;
  private busy = 0;
  private lastTurnWithCpu?: number;
  private hasWall = false;
  private awaitedStall?: number;
  private runningRow?: number;
  private readonly wall: Tally;
  private readonly stalled: Tally;
  private readonly stalls: StallFinder;
  private readonly waits: Waits;

  constructor(
    private readonly places: Places,
    private readonly hasOrder: boolean,
  ) {
    this.wall = new Tally('wall', places.rows, hasOrder);
    this.stalled = new Tally('stall', places.rows, hasOrder);
    this.stalls = new StallFinder(this.stalled);
    this.waits = new Waits(places, this.wall);
  }

  get length(): number {
    return this.latest + 1;
  }

  /** `isLook` is true for the sampler, which sees the thread whether or not it is on the CPU. */
  addSample(
    row: number,
    { time, turn, gap, cpu, own }: Moment,
    interval: number,
    isLook: boolean,
  ): void {
    // A look stands for the time since the last one, as far as the loop has been busy. From inside, ticks
    // may come less often than they should.
    const seen = isLook ? Math.min(gap, Math.max(interval, time - (turn ?? time))) : own;
    this.busy += Math.max(seen, cpu);
    // The ticks of the first look in a turn may be those of earlier turns.
    const ownCpu = isLook && turn !== this.lastTurnWithCpu ? Math.min(cpu, interval) : cpu;
    if (cpu > 0) this.lastTurnWithCpu = turn;
    this.hasTurned ||= turn !== undefined;
    if (turn !== undefined)
      this.stalls.add(turn, { row, time, milliseconds: Math.max(seen, 0.1), cpu: ownCpu });
    if (!isLook) this.waits.unseenRunning += own;
    // A look that found the thread at work may count for no tick. The other samples then have all of its CPU time.
    if (!this.hasWall || !isLook || (cpu === 0 && !this.places.isOffCpu(row))) return;
    this.wall.add(row, time, cpu || seen);
    this.places.rows.add(row, 'observations', 1);
  }

  /** Takes a line as its first word and the rest. Undefined if it is another's, and false if it makes no sense. */
  take(word: string, rest: string): boolean | undefined {
    const fields = rest.split(' ');
    const [first, second] = fields.map((field) => (TIME.test(field) ? Number(field) : NaN));
    const time = first - this.origin;
    switch (word) {
      case 'waiting':
        return (this.hasWall = true);
      case 'until':
        return first > 0 && Boolean((this.awaitedStall = first));
      case 'stall':
        if (!(second > first)) return false;
        // Its end may have been noticed only after the cut with which the samples begin.
        if (second >= this.origin) this.stalls.take(time, this.note(second - this.origin));
        return true;
      case 'off': {
        const row = this.places.rowOfStack(fields[2]);
        if (row === undefined || !(second > 0) || Number.isNaN(time)) return false;
        this.stalls.add(time, { row, time: Math.max(0, time), milliseconds: second, cpu: 0 });
        this.busy += second;
        return true;
      }
      case 'waits':
      case 'waited':
        return (
          this.hasWall &&
          time >= 0 &&
          this.waits.take(word, this.note(time - 1) + 1, fields.slice(1))
        );
      case 'still':
        return this.waits.take(word, 0, fields);
      case 'running':
        return (this.runningRow = this.places.rowOfStack(rest)) !== undefined;
      default:
        return undefined;
    }
  }

  /**
   * Gives the metrics that there are beside `samples`. `findings` takes the finished profile, once its frames have
   * their names.
   */
  finish(
    { duration, startTime, interval }: { duration: number; startTime: number; interval: number },
    isLook: boolean,
  ): { tallies: Tally[]; findings: (plain: Profile, named: Profile) => Findings } {
    // A long turn that the sampler has seen end has its line. From inside, a turn's end is seen only by the watcher.
    const found = this.stalls.finish((seen) => isLook || seen >= duration - 2 * interval);
    const earlier = new Tally('wall', this.places.rows, this.hasOrder);
    this.waits.finish(earlier, duration);
    const { runningRow, awaitedStall } = this;
    return {
      tallies: [
        ...(this.hasWall ? [this.wall, earlier] : []),
        ...(found.length > 0 ? [this.stalled] : []),
      ],
      findings: (plain, named) => ({
        stalls: found.map((stall) => describeStall(plain, named, stall, startTime)),
        stallCount: this.stalls.count,
        idleShare: Math.max(0, 1 - this.busy / duration),
        ...(this.hasWall && { waitRounds: this.waits.rounds }),
        ...(awaitedStall && { awaitedStall }),
        ...(this.waits.still.size > 0 && {
          stillFibers: Array.from(this.waits.still, ([row, counts]) => ({
            ...describeRow(plain, named, row),
            ...counts,
          })),
        }),
        ...(runningRow !== undefined && { runningFiber: describeRow(plain, named, runningRow) }),
      }),
    };
  }

  private note(time: number): number {
    this.latest = Math.max(this.latest, Math.floor(time));
    return time;
  }
}
