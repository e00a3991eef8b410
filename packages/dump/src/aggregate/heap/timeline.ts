import type { Frame } from '@ljprof/profile';
import { type HeapKernel, siteTotalsOf, Total } from './kernel';

const MOST_POINTS = 256;
const FEWEST_POINTS = 16;
/** With very many sites the resolution drops, so that all points together hold at most this many values. */
const MOST_VALUES = 1 << 21;
const FIRST_STEP = 64;

export interface Point {
  readonly time: number;
  readonly live: number;
  /** Live bytes by site. A site that came later has none. */
  readonly bySite: Float64Array;
}

/** Snapshots of the heap at even steps of time. When there are too many, the step doubles. */
export class Timeline {
  private points: Point[] = [{ time: 0, live: 0, bySite: new Float64Array(0) }];
  private step = FIRST_STEP;

  constructor(
    private readonly kernel: HeapKernel,
    private readonly sites: readonly Frame[],
  ) {}

  /** Returns the time of the next point. */
  record(time: number, live: number): number {
    this.addPoint(time, live);
    const room = Math.max(FEWEST_POINTS, Math.min(MOST_POINTS, MOST_VALUES / this.sites.length));
    while (this.points.length > room) {
      this.step *= 2;
      this.points = this.points.filter(
        (point, index, all) =>
          index === 0 || this.stepOf(point.time) > this.stepOf(all[index - 1].time),
      );
    }
    return (this.stepOf(time) + 1) * this.step;
  }

  finish(time: number, live: number): readonly Point[] {
    if (this.points.length > 1 && this.points.at(-1)?.time === time) this.points.pop();
    this.addPoint(time, live);
    return this.points;
  }

  private stepOf(time: number): number {
    return Math.floor(time / this.step);
  }

  private addPoint(time: number, live: number): void {
    const totalOf = siteTotalsOf(this.kernel, this.sites.length);
    const bySite = new Float64Array(this.sites.length);
    for (let site = 0; site < bySite.length; site++) bySite[site] = totalOf(site, Total.LiveBytes);
    this.points.push({ time, live, bySite });
  }
}
