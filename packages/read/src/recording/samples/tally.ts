import {
  joinOrders,
  type Metric,
  type Order,
  OrderRecorder,
  type RowBuilder,
} from '@ljprof/profile';

/** Counts one metric in whole units, both in the rows and in time. */
export class Tally {
  readonly recorder?: OrderRecorder;
  /** What rounding has taken from each row, which its next amount gets. */
  private readonly owed = new Map<number, number>();
  private position = 0;

  constructor(
    readonly metric: Metric,
    private readonly rows: RowBuilder,
    hasOrder: boolean,
  ) {
    if (hasOrder) this.recorder = new OrderRecorder();
  }

  add(row: number, time: number, amount: number): void {
    const due = amount + (this.owed.get(row) ?? 0);
    const whole = Math.max(0, Math.round(due));
    if (due !== whole || this.owed.has(row)) this.owed.set(row, due - whole);
    if (whole === 0) return;
    this.position = Math.max(this.position, Math.floor(time));
    this.rows.add(row, this.metric, whole);
    this.recorder?.add(row, this.position, whole);
  }
}

export function orderOfTallies(tallies: readonly Tally[], length: number): Order | undefined {
  const parts = tallies.flatMap(({ metric, recorder }) =>
    recorder ? [[metric, recorder.finish((row) => row, { length })] as const] : [],
  );
  return parts.length > 0 ? joinOrders(parts) : undefined;
}
