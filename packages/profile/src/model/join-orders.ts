import { amountsOf, positionAt } from './order';
import type { Metric, Order } from './profile';

/**
 * One order for several metrics. Each part is what an `OrderRecorder` has kept of one metric, and all are of one
 * recording. An entry of the result has the value 0 for the other metrics.
 */
export function joinOrders(parts: readonly (readonly [Metric, Order])[]): Order {
  const [[firstMetric, first]] = parts;
  if (parts.length === 1 && firstMetric === 'samples') return first;
  const size = parts.reduce((sum, [, order]) => sum + order.row.length, 0);
  const [row, position] = [new Int32Array(size), new Float64Array(size)];
  const values = Object.fromEntries(parts.map(([metric]) => [metric, new Float64Array(size)]));
  const cursors = parts.map(([metric, order]) => ({
    order,
    entry: 0,
    given: amountsOf(order),
    joined: values[metric],
  }));
  const nextPosition = ({ order, entry }: (typeof cursors)[number]): number =>
    entry < order.row.length ? positionAt(order, entry) : Infinity;
  for (let at = 0; at < size; at++) {
    const next = cursors.reduce((a, b) => (nextPosition(b) < nextPosition(a) ? b : a));
    position[at] = nextPosition(next);
    row[at] = next.order.row[next.entry];
    next.joined[at] = next.given[next.entry++];
  }
  const resolution = Math.max(...parts.map(([, order]) => order.resolution));
  return { ...first, resolution, row, position, values };
}
