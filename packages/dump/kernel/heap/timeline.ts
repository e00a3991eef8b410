// Snapshots of the heap at even steps of time. When there are too many, the step doubles.
import { giveBack, takeUncleared } from '../shared/pool';
import { Sites } from './sites';
import { totals } from './totals';

const MOST_POINTS: u32 = 256;
const FEWEST_POINTS: u32 = 16;
/** With very many sites the resolution drops, so that all points together hold at most this many values. */
const MOST_VALUES: u32 = 1 << 20;
const FIRST_STEP: f64 = 64;
const VALUE_BYTES: u32 = sizeof<f64>() + sizeof<u32>();

@unmanaged
export class Point {
  time: f64;
  live: f64;
  /** So far. */
  allocations: f64;
  /** How many sites had live blocks. */
  siteCount: u32;
  /** The address of an `f64` for each of them, its bytes. Their indices follow, in ascending order. */
  values: usize;
}

/** The first is the empty heap at time 0. */
export const POINTS = memory.data(<i32>((MOST_POINTS + 1) * offsetof<Point>()), 8);
let count: u32 = 1;
let step = FIRST_STEP;

function pointAt(index: u32): Point {
  return changetype<Point>(POINTS + index * offsetof<Point>());
}

function bytesOfValues(point: Point): usize {
  return VALUE_BYTES << (32 - clz(max<u32>(point.siteCount, 2) - 1));
}

function addPoint(): void {
  const point = pointAt(count++);
  point.time = totals.allocatedBytes;
  point.live = totals.liveBytes;
  point.allocations = totals.allocations;
  point.siteCount = 0;
  for (let site: u32 = 0; site < Sites.count; site++)
    point.siteCount += <u32>(Sites.at(site).liveBytes > 0);
  point.values = takeUncleared(bytesOfValues(point));
  const indices = point.values + 8 * point.siteCount;
  for (let site: u32 = 0, at: u32 = 0; at < point.siteCount; site++) {
    if (!(Sites.at(site).liveBytes > 0)) continue;
    store<f64>(point.values + 8 * at, Sites.at(site).liveBytes);
    store<u32>(indices + 4 * at++, site);
  }
}

/** Keeps the first point of each step. */
function thinOut(): void {
  let kept: u32 = 1;
  for (let index: u32 = 1; index < count; index++) {
    const point = pointAt(index);
    if (floor(point.time / step) > floor(pointAt(kept - 1).time / step))
      memory.copy(changetype<usize>(pointAt(kept++)), changetype<usize>(point), offsetof<Point>());
    else giveBack(point.values, bytesOfValues(point));
  }
  count = kept;
}

/** Returns the time of the next point. */
export function recordPoint(): f64 {
  addPoint();
  const room = max(FEWEST_POINTS, min(MOST_POINTS, MOST_VALUES / Sites.count));
  while (count > room) {
    step *= 2;
    thinOut();
  }
  return (floor(totals.allocatedBytes / step) + 1) * step;
}

/** Adds the point of the end, and returns how many there are. */
export function finishTimeline(): u32 {
  if (count > 1 && pointAt(count - 1).time === totals.allocatedBytes) count--;
  addPoint();
  return count;
}
