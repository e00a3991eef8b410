import { floorIndex } from '@ljprof/base';
import type { Frame } from '@ljprof/profile';
import { type HeapKernel, heapTotalsOf, Records } from './kernel';
import { SiteField, SiteSize, TotalsField } from './kernel.generated';

const MOST_POINTS = 256;
const FEWEST_POINTS = 16;
/** With very many sites the resolution drops, so that all points together hold at most this many values. */
const MOST_VALUES = 1 << 20;
const FIRST_STEP = 64;

export interface Point {
  readonly time: number;
  readonly live: number;
  /** So far. */
  readonly allocations: number;
  /** The sites that had live blocks, in ascending order, and their bytes. */
  readonly sites: Int32Array;
  readonly bytes: Float64Array;
}

export function liveBytesAt({ sites, bytes }: Point, site: number): number {
  const at = floorIndex(sites, site);
  return sites[at] === site ? bytes[at] : 0;
}

/** The program's allocations up to a time, between the points that know. */
export function allocationsBy(points: readonly Point[], time: number): number {
  const next = points.findIndex((point) => point.time >= time);
  if (next <= 0) return next === 0 ? 0 : points[points.length - 1].allocations;
  const [a, b] = [points[next - 1], points[next]];
  return a.allocations + ((b.allocations - a.allocations) * (time - a.time)) / (b.time - a.time);
}

/** Snapshots of the heap at even steps of time. When there are too many, the step doubles. */
export class Timeline {
  private points: Point[] = [
    { time: 0, live: 0, allocations: 0, sites: new Int32Array(0), bytes: new Float64Array(0) },
  ];
  private step = FIRST_STEP;

  constructor(
    private readonly kernel: HeapKernel,
    private readonly sites: readonly Frame[],
  ) {}

  /** Returns the time of the next point. */
  record(): number {
    const { time } = this.addPoint();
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

  finish(): readonly Point[] {
    const { points } = this;
    const { time } = this.addPoint();
    if (points.length > 2 && points.at(-2)?.time === time) points.splice(-2, 1);
    return points;
  }

  private stepOf(time: number): number {
    return Math.floor(time / this.step);
  }

  private addPoint(): Point {
    const { kernel } = this;
    const { length } = this.sites;
    const records = new Records(kernel, kernel.siteTable(length), SiteSize.Bytes);
    const liveSites: number[] = [];
    for (let site = 0; site < length; site++)
      if (records.double(SiteField.LiveBytes, site) > 0) liveSites.push(site);
    const sites = new Int32Array(liveSites);
    const bytes = new Float64Array(sites.length).map((_, at) =>
      records.double(SiteField.LiveBytes, sites[at]),
    );
    const totals = heapTotalsOf(kernel);
    const [time, live] = [totals[TotalsField.AllocatedBytes], totals[TotalsField.LiveBytes]];
    const point = { time, live, allocations: totals[TotalsField.Allocations], sites, bytes };
    this.points.push(point);
    return point;
  }
}
