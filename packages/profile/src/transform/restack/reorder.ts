// Carries a profile's order over to its new rows.
import { mapValues, pick } from '../../model/columns';
import { amountsOf, positionAt } from '../../model/order';
import type { Order } from '../../model/profile';

export const DROPPED = -1;

interface RowPart {
  readonly row: number;
  readonly samples: number;
}

/** What became of each old row. */
export interface RowMap {
  /** Its new row, or `DROPPED` if it has none or several. */
  readonly rowOf: Int32Array;
  readonly splits: ReadonlyMap<number, readonly RowPart[]>;
}

/** Deals a row's samples out to its parts as they come, so that each part is spread evenly in time. */
class Dealer {
  private readonly given: number[];
  private readonly total: number;
  private seen = 0;

  constructor(private readonly parts: readonly RowPart[]) {
    this.given = parts.map(() => 0);
    this.total = parts.reduce((sum, { samples }) => sum + samples, 0);
  }

  deal(count: number, give: (row: number, samples: number) => void): void {
    const { parts, given } = this;
    const progress = (this.seen += count) / this.total;
    for (let left = count; left > 0;) {
      let neediest = 0;
      let need = -Infinity;
      for (let part = 0; part < parts.length; part++) {
        const owed = parts[part].samples * progress - given[part];
        if (owed > need) [neediest, need] = [part, owed];
      }
      const samples = Math.min(left, Math.max(1, Math.floor(need)));
      given[neediest] += samples;
      left -= samples;
      give(parts[neediest].row, samples);
    }
  }
}

function withSplits(order: Order, { rowOf, splits }: RowMap): Order {
  const dealers = new Map([...splits].map(([row, parts]) => [row, new Dealer(parts)]));
  const counts = amountsOf(order);
  const [row, position, samples]: number[][] = [[], [], []];
  let entry = 0;
  const give = (to: number, count: number): void => {
    row.push(to);
    position.push(positionAt(order, entry));
    samples.push(count);
  };
  for (; entry < counts.length; entry++) {
    const old = order.row[entry];
    if (rowOf[old] !== DROPPED) give(rowOf[old], counts[entry]);
    else dealers.get(old)?.deal(counts[entry], give);
  }
  return {
    ...order,
    row: new Int32Array(row),
    position: new Float64Array(position),
    values: { samples: new Float64Array(samples) },
  };
}

export function reorder(order: Order, map: RowMap): Order {
  if (map.splits.size > 0) return withSplits(order, map);
  const row = pick(map.rowOf, order.row);
  if (!row.includes(DROPPED)) return { ...order, row };
  const room = new Int32Array(row.length);
  let count = 0;
  for (let entry = 0; entry < row.length; entry++)
    if (row[entry] !== DROPPED) room[count++] = entry;
  const kept = room.subarray(0, count);
  const position = new Float64Array(count);
  for (let at = 0; at < count; at++) position[at] = positionAt(order, kept[at]);
  return {
    ...order,
    row: pick(row, kept),
    position,
    ...(order.values && { values: mapValues(order.values, (column) => pick(column, kept)) }),
  };
}
