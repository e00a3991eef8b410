import { VM_STATES, type VmState } from '@ljprof/parser';
import { PairIndex, withRoom } from '@ljprof/symtab';
import type { Metric, Profile } from './model';

const NO_STATE = -1;

/** Builds a profile's rows and values, with one row for each stack and state. */
export class RowBuilder {
  private readonly index = new PairIndex();
  private stack = new Int32Array(64);
  private readonly state: (VmState | undefined)[] = [];
  private readonly columns = new Map<Metric, Float64Array>();

  constructor(metrics: readonly Metric[]) {
    for (const metric of metrics) this.columns.set(metric, new Float64Array(64));
  }

  row(stack: number, state?: VmState): number {
    const row = this.index.intern(stack, state === undefined ? NO_STATE : VM_STATES.indexOf(state));
    if (row === this.state.length) {
      this.state.push(state);
      this.stack = withRoom(this.stack, row + 1);
      this.stack[row] = stack;
    }
    return row;
  }

  add(row: number, metric: Metric, value: number): void {
    const column = withRoom(this.columns.get(metric) as Float64Array, row + 1);
    column[row] += value;
    this.columns.set(metric, column);
  }

  /** Adds a row of another profile, which has all of this builder's metrics, under a new stack. */
  copyRow(profile: Profile, sourceRow: number, stack: number): void {
    const row = this.row(stack, profile.rows.state?.[sourceRow]);
    for (const metric of this.columns.keys()) {
      this.add(row, metric, (profile.values[metric] as Float64Array)[sourceRow]);
    }
  }

  /** The result has states only if every row has one. */
  finish(): Pick<Profile, 'rows' | 'values'> {
    const { size } = this.index;
    const values: Partial<Record<Metric, Float64Array>> = {};
    for (const [metric, column] of this.columns) {
      values[metric] = withRoom(column, size).slice(0, size);
    }
    const stack = this.stack.slice(0, size);
    const hasStates = size > 0 && !this.state.includes(undefined);
    return { rows: hasStates ? { stack, state: this.state as VmState[] } : { stack }, values };
  }
}
