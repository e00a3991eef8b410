import type { FiberTurn } from '@ljprof/profile';

const MOST_TURNS = 100;

/** Keeps the longest stretches for which one fiber held the thread. */
export class TurnFinder {
  private longest: FiberTurn[] = [];
  private fiber = '';
  private start = 0;
  private end = 0;
  private samples = 0;

  /** A sample in Lua. `held` says that the thread has not switched since the last one. */
  add(time: number, ticks: number, fiber: string, held: boolean): void {
    if (!held || this.samples === 0) {
      this.endTurn();
      this.fiber = fiber;
      this.start = time;
    }
    this.end = time;
    this.samples += ticks;
  }

  /** Longest first. */
  finish(startTime: number): FiberTurn[] {
    this.endTurn();
    this.keepLongest();
    return this.longest.map((turn) => ({
      ...turn,
      start: startTime + turn.start,
      end: startTime + turn.end,
    }));
  }

  private endTurn(): void {
    const { fiber, start, end, samples } = this;
    this.samples = 0;
    if (samples < 2 || end === start) return;
    if (this.longest.push({ fiber, start, end, samples }) === 2 * MOST_TURNS) this.keepLongest();
  }

  private keepLongest(): void {
    this.longest.sort((a, b) => b.end - b.start - (a.end - a.start)).splice(MOST_TURNS);
  }
}
