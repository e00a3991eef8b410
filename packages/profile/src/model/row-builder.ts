import { PairIndex, VM_STATES, type VmState, withRoom } from '@ljprof/base';
import type { Metric, Profile } from './profile';

const NO_STATE = -1;

/** Builds a profile's rows and values, with one row for each stack and state. */
export class RowBuilder {
  private readonly index = new PairIndex();
  private stack = new Int32Array(64);
  private readonly state: (VmState | undefined)[] = [];
  private squaredSizes?: Float64Array;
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

  /** Adds what another profile knows of the block sizes in one of its rows. */
  addSizes(row: number, { squaredSizes }: Profile['rows'], sourceRow: number): void {
    if (squaredSizes === undefined) return;
    this.squaredSizes = withRoom(this.squaredSizes ?? new Float64Array(64), row + 1);
    this.squaredSizes[row] += squaredSizes[sourceRow];
  }

  /** Adds a row of another profile, which has all of this builder's metrics, under a new stack. */
  copyRow(profile: Profile, sourceRow: number, stack: number): void {
    const row = this.row(stack, profile.rows.state?.[sourceRow]);
    this.addSizes(row, profile.rows, sourceRow);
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
    const hasStates = size > 0 && !this.state.includes(undefined);
    const rows = {
      stack: this.stack.slice(0, size),
      ...(hasStates && { state: this.state as VmState[] }),
      ...(this.squaredSizes && { squaredSizes: withRoom(this.squaredSizes, size).slice(0, size) }),
    };
    return { rows, values };
  }
}
