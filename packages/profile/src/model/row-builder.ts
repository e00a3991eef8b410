import { Numbering, PairIndex, type VmState, withRoom } from '@ljprof/base';
import { AMOUNT_COLUMNS, labelsOf, missingLabel, type RowLabels } from './columns';
import type { Metric, Profile, RowTable } from './profile';

const NO_LABELS = -1;

/** Builds a profile's rows and values, with one row for each stack and set of labels. */
export class RowBuilder {
  private readonly index = new PairIndex();
  /** A set of labels is numbered as a chain: the set so far, one more name, and its value. */
  private readonly labelSets = new PairIndex();
  private readonly labelValues = new Numbering<unknown>();
  private readonly names = new Numbering<string>();
  private stack = new Int32Array(64);
  private readonly labelsOfSet: RowLabels[] = [];
  private setOfRow = new Int32Array(64);
  private readonly amounts = new Map<string, Float64Array>();

  constructor(private metrics: readonly Metric[]) {}

  /** A state alone may stand for the labels. */
  row(stack: number, labels: RowLabels | VmState = {}): number {
    return this.rowInSet(
      stack,
      this.setOf(typeof labels === 'string' ? { state: labels } : labels),
    );
  }

  /** As `row`, for labels that `setOf` has numbered. */
  rowInSet(stack: number, set: number): number {
    const known = this.index.size;
    const row = this.index.intern(stack, set);
    if (row === known) {
      this.stack = withRoom(this.stack, row + 1);
      this.setOfRow = withRoom(this.setOfRow, row + 1);
      this.stack[row] = stack;
      this.setOfRow[row] = set;
    }
    return row;
  }

  /** The row with the same labels, and the stack that `change` makes of this one's. */
  rowLike(row: number, change: (stack: number) => number): number {
    return this.rowInSet(change(this.stack[row]), this.setOfRow[row]);
  }

  add(row: number, name: string, value: number): void {
    let column = this.amounts.get(name);
    if (column === undefined || row >= column.length) {
      this.amounts.set(name, (column = withRoom(column ?? new Float64Array(64), row + 1)));
    }
    column[row] += value;
  }

  /** Adds a row of another profile, which has all of this builder's metrics, under a new stack. `names` are its labels. */
  copyRow({ rows, values }: Profile, sourceRow: number, stack: number, names: string[]): number {
    const row = this.row(stack, labelsOf(rows, sourceRow, names));
    for (const name of AMOUNT_COLUMNS) if (rows[name]) this.add(row, name, rows[name][sourceRow]);
    for (const name of this.metrics) this.add(row, name, (values[name] as Float64Array)[sourceRow]);
    return row;
  }

  /** Goes on with fewer metrics. */
  keepMetrics(metrics: readonly Metric[]): void {
    this.metrics = metrics;
  }

  finish(): Pick<Profile, 'rows' | 'values'> {
    const { size } = this.index;
    const amountsOf = (name: string): Float64Array =>
      withRoom(this.amounts.get(name) ?? new Float64Array(0), size).slice(0, size);
    const rows: Record<string, unknown> = { stack: this.stack.slice(0, size) };
    for (const name of this.names.values.toSorted()) {
      const column = Array.from(
        this.setOfRow.subarray(0, size),
        (set) => this.labelsOfSet[set]?.[name] ?? missingLabel(name),
      );
      if (!column.includes(undefined)) rows[name] = column;
    }
    for (const name of AMOUNT_COLUMNS) if (this.amounts.has(name)) rows[name] = amountsOf(name);
    return {
      rows: rows as unknown as RowTable,
      values: Object.fromEntries(this.metrics.map((name) => [name, amountsOf(name)])),
    };
  }

  setOf(labels: RowLabels): number {
    let set = NO_LABELS;
    for (const name in labels) if (labels[name] !== undefined) this.names.of(name);
    this.names.values.forEach((name, column) => {
      const label = labels[name];
      if (label === undefined || label === missingLabel(name)) return;
      set = this.labelSets.intern(this.labelSets.intern(set, column), this.labelValues.of(label));
    });
    if (set !== NO_LABELS) this.labelsOfSet[set] ??= { ...labels };
    return set;
  }
}
