import { joinOrders } from '../../model/join-orders';
import { amountsOf, isOrdered, positionAt } from '../../model/order';
import { OrderRecorder } from '../../model/order-recorder';
import type { Metric, Order, Profile } from '../../model/profile';
import { reorder, type RowMap } from '../restack/reorder';

interface Timed {
  readonly startTime: number;
  readonly order: Order;
}

function sharedMetrics(orders: readonly Timed[]): Metric[] {
  const others = Object.keys(orders[0]?.order.values ?? {}).filter(
    (metric) => metric !== 'samples',
  );
  return [
    'samples',
    ...others.sort().filter((metric) => orders.every(({ order }) => isOrdered(order, metric))),
  ];
}

/** The time of a sum of profiles. It has only what all of them have. */
export class CommonClock {
  private readonly intervals = new Set<number | undefined>();
  /** They become NaN with the first profile that has no time. */
  private start = Infinity;
  private end = -Infinity;
  private orders: Timed[] | undefined = [];

  add({ interval, startTime = NaN, duration = NaN, order }: Profile, rows: RowMap): void {
    this.intervals.add(interval);
    this.start = Math.min(this.start, startTime);
    this.end = Math.max(this.end, startTime + duration);
    const hasClock =
      order?.axis === 'clock' && isOrdered(order, 'samples') && !Number.isNaN(this.end);
    if (hasClock) this.orders?.push({ startTime, order: reorder(order, rows) });
    else this.orders = undefined;
  }

  /** `rowOf` gives the final place of each row of the sum. */
  finish(rowOf: Int32Array): Pick<Profile, 'interval' | 'startTime' | 'duration' | 'order'> {
    const [interval] = this.intervals;
    const { start, end, orders } = this;
    return {
      ...(interval !== undefined && this.intervals.size === 1 && { interval }),
      ...(!Number.isNaN(end) && { startTime: start, duration: end - start }),
      ...(orders && {
        order: joinOrders(
          sharedMetrics(orders).map((metric) => [metric, this.interleave(orders, metric, rowOf)]),
        ),
      }),
    };
  }

  private interleave(orders: readonly Timed[], metric: Metric, rowOf: Int32Array): Order {
    const size = orders.reduce((sum, { order }) => sum + order.row.length, 0);
    const row = new Int32Array(size);
    const position = new Float64Array(size);
    const count = new Float64Array(size);
    let filled = 0;
    for (const { startTime, order } of orders) {
      count.set(amountsOf(order, metric), filled);
      for (let entry = 0; entry < order.row.length; entry++, filled++) {
        row[filled] = rowOf[order.row[entry]];
        position[filled] = startTime - this.start + positionAt(order, entry);
      }
    }
    const byTime = Int32Array.from(row.keys()).sort(
      (a, b) => position[a] - position[b] || row[a] - row[b] || count[a] - count[b],
    );
    const recorder = new OrderRecorder();
    for (const entry of byTime)
      if (count[entry] > 0) recorder.add(row[entry], position[entry], count[entry]);
    const merged = recorder.finish((key) => key, { length: this.end - this.start });
    const resolutions = [merged, ...orders.map(({ order }) => order)].map(
      (each) => each.resolution,
    );
    return { ...merged, resolution: resolutions.reduce((a, b) => Math.max(a, b)) };
  }
}
