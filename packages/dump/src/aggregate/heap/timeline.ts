import { floorIndex } from '@ljprof/base';
import { type HeapKernel, Records } from './kernel';
import { PointField, PointSize } from './kernel.generated';

export interface Point {
  readonly time: number;
  readonly live: number;
  readonly allocations: number;
  /** The sites that had live blocks, in ascending order, and their bytes. */
  readonly sites: Int32Array;
  readonly bytes: Float64Array;
}

export function liveBytesAt(point: Point, sites: readonly number[]): number {
  let bytes = 0;
  for (const site of sites) {
    const at = floorIndex(point.sites, site);
    if (point.sites[at] === site) bytes += point.bytes[at];
  }
  return bytes;
}

/** The program's allocations up to a time, between the points that know. */
export function allocationsBy(points: readonly Point[], time: number): number {
  const next = points.findIndex((point) => point.time >= time);
  if (next <= 0) return next === 0 ? 0 : points[points.length - 1].allocations;
  const [a, b] = [points[next - 1], points[next]];
  return a.allocations + ((b.allocations - a.allocations) * (time - a.time)) / (b.time - a.time);
}

/** Ends the kernel's timeline. The points are good until its memory grows. */
export function finishTimeline(kernel: HeapKernel): Point[] {
  const length = kernel.finishTimeline();
  const records = new Records(kernel, kernel.POINTS.value, PointSize.Bytes);
  return Array.from({ length }, (_, at) => {
    const count = records.integer(PointField.SiteCount, at);
    const bytes = new Float64Array(
      kernel.memory.buffer,
      records.integer(PointField.Values, at),
      count,
    );
    return {
      time: records.double(PointField.Time, at),
      live: records.double(PointField.Live, at),
      allocations: records.double(PointField.Allocations, at),
      sites: new Int32Array(bytes.buffer, bytes.byteOffset + bytes.byteLength, count),
      bytes,
    };
  });
}

/** How far the least that some sites hold in the last third of the time lies above that in the middle third. */
export function floorRiseOf(points: readonly Point[], sites: readonly number[]): number {
  const end = points[points.length - 1].time;
  const [middle, last] = [1, 2].map((third) =>
    Math.min(
      ...points
        .filter(({ time }) => 3 * time >= third * end && 3 * time <= (third + 1) * end)
        .map((point) => liveBytesAt(point, sites)),
    ),
  );
  return last - middle;
}
