import { OR_RUNNING_FRAME } from '@ljprof/profile';
import type { Places } from './places';
import type { Tally } from './tally';

const AMOUNT = /^(\d{1,9}):(\d{1,15}\.\d):(\d{1,9})$/;
/** A wait that is told of afterwards is spread over its time in steps, as far as this many entries allow. */
const MOST_STEPS = 256;
const MOST_ENTRIES = 100_000;

interface Amount {
  readonly row: number;
  readonly amount: number;
  /** How many waits it has that were not counted before. */
  readonly waits: number;
}

/** The lines of a samples file that say where fibers wait. */
export class Waits {
  rounds = 0;
  /**
   * Milliseconds in which some fiber has run unseen. From inside, a fiber is seen only between its runs, so each
   * wait may have taken in all of them.
   */
  unseenRunning = 0;
  /** For each row, how many of those it has been given. */
  private readonly doubted = new Map<number, number>();
  /** For each row, how many fibers stood there from the start to the end, and how many of them were read. */
  readonly still = new Map<number, { count: number; read: number }>();
  /** For each row: how many fibers stood there from the start, and until when. */
  private readonly fromStart = new Map<number, { count: number; until: number }[]>();

  constructor(
    private readonly places: Places,
    private readonly wall: Tally,
  ) {}

  /** `word` is `waits`, `waited` or `still`. False if the list of amounts makes no sense. */
  take(word: string, time: number, list: readonly string[]): boolean {
    const amounts = list.flatMap((text) => this.amountOf(text) ?? []);
    if (amounts.length < list.length) return false;
    if (word === 'waits') this.rounds++;
    for (const { row, amount, waits } of amounts) {
      const { count = 0, read = 0 } = this.still.get(row) ?? {};
      if (word === 'still') this.still.set(row, { count: count + amount, read: read + waits });
      else this.places.rows.add(row, 'observations', waits);
      if (word === 'waits') this.add(this.wall, row, time - 1, amount);
      if (word !== 'waited') continue;
      if (!this.fromStart.has(row)) this.fromStart.set(row, []);
      this.fromStart.get(row)?.push({ count: amount, until: time });
    }
    return true;
  }

  /** Counts the waits that had begun before the recording. */
  finish(wall: Tally, duration: number): void {
    const steps = Math.max(1, Math.min(MOST_STEPS, Math.floor(MOST_ENTRIES / this.fromStart.size)));
    const length = duration / steps;
    for (let step = 0; step < steps; step++) {
      const from = step * length;
      for (const [row, waits] of this.fromStart) {
        const within = (until: number): number => Math.max(0, Math.min(length, until - from));
        this.add(
          wall,
          row,
          from,
          waits.reduce((sum, { count, until }) => sum + count * within(until), 0),
        );
      }
    }
  }

  private add(wall: Tally, row: number, time: number, amount: number): void {
    const before = this.doubted.get(row) ?? 0;
    const doubt = Math.min(amount, this.unseenRunning - before);
    wall.add(row, time, amount - doubt);
    if (doubt <= 0) return;
    this.doubted.set(row, before + doubt);
    wall.add(this.places.withLeaf(row, OR_RUNNING_FRAME), time, doubt);
  }

  private amountOf(text: string): Amount | undefined {
    const [, id = '', amount, waits] = AMOUNT.exec(text) ?? [];
    const row = this.places.rowOfStack(id);
    return row === undefined ? undefined : { row, amount: Number(amount), waits: Number(waits) };
  }
}
