import { VM_STATES, type VmState } from '@ljprof/base';
import { inputsOf } from '../../model/inputs';
import { chooseMetric } from '../../model/metrics';
import type { Frame, Metric, Order, Profile } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';
import { entryAt, orderOf } from '../../transform/range/select-range';

/** A profile's axis in equal slices, for a chart. A share over time is a series over `total`. */
export class TimeSlices {
  /** The position where each slice starts, and after them where the last one ends. */
  readonly edges: Float64Array;
  /** The value of all rows in each slice. */
  readonly total: Float64Array;
  /** The value at the top of a chart on a clock: that of the busiest slice, but no more than its threads can use. */
  readonly fullHeight: number;
  private readonly order: Order;
  private readonly values?: Float64Array;
  private readonly firstEntry: Int32Array;

  /** There are fewer than `most` slices where the order is not known so finely. */
  constructor(
    private readonly profile: Profile,
    most: number,
    metric?: Metric,
  ) {
    const order = (this.order = orderOf(profile));
    const chosen = chooseMetric(profile, metric);
    this.values = order.values?.[chosen];
    const span = order.to - order.from;
    const finest = Math.max(order.resolution, (order.axis === 'clock' && profile.interval) || 1);
    const count = Math.max(1, Math.min(most, Math.floor(span / finest)));
    this.edges = new Float64Array(count + 1).map((_, edge) => order.from + (span * edge) / count);
    this.firstEntry = Int32Array.from(this.edges, (edge) => entryAt(order, edge));
    this.firstEntry[0] = 0;
    this.firstEntry[count] = order.row.length;
    this.total = this.sumOf(new Uint8Array(profile.rows.stack.length).fill(1));
    // A sample that was late has all its ticks in one slice.
    const possible =
      chosen === 'samples' && inputsOf(profile).every(({ engine }) => engine === 'sampler')
        ? Math.ceil(span / count / finest) * inputsOf(profile).length
        : Infinity;
    this.fullHeight = Math.min(Math.max(...this.total), order.resolution > 0 ? Infinity : possible);
  }

  /** The value in each slice of the rows that are marked with 1. */
  sumOf(isChosen: Uint8Array): Float64Array {
    const { firstEntry } = this;
    return new Float64Array(firstEntry.length - 1).map((_, slice) =>
      this.sumOver(firstEntry[slice], firstEntry[slice + 1], isChosen),
    );
  }

  /** A series for each VM state that a row has, in the order of `VM_STATES`. */
  byState(): Map<VmState, Float64Array> {
    const { state } = this.profile.rows;
    if (!state) return new Map();
    const stateOfRow = Uint8Array.from(state, (each) => VM_STATES.indexOf(each));
    const sums = this.sumsBy(stateOfRow, VM_STATES.length);
    return new Map(
      VM_STATES.flatMap((name, index) => (stateOfRow.includes(index) ? [[name, sums[index]]] : [])),
    );
  }

  private sumOver(first: number, end: number, isChosen: Uint8Array): number {
    const { values } = this;
    const { row } = this.order;
    let sum = 0;
    for (let entry = first; entry < end; entry++)
      sum += isChosen[row[entry]] * (values ? values[entry] : 1);
    return sum;
  }

  private sumsBy(seriesOfRow: Uint8Array, seriesCount: number): Float64Array[] {
    const { firstEntry, values } = this;
    const { row } = this.order;
    const count = firstEntry.length - 1;
    const sums = Array.from({ length: seriesCount }, () => new Float64Array(count));
    for (let slice = 0; slice < count; slice++) {
      for (let entry = firstEntry[slice]; entry < firstEntry[slice + 1]; entry++) {
        sums[seriesOfRow[row[entry]]][slice] += values ? values[entry] : 1;
      }
    }
    return sums;
  }
}

/** Marks with 1 each row whose stack has a frame that matches. */
export function rowsUnder(
  { frames, stacks, rows }: Profile,
  matches: (frame: Frame, index: number) => boolean,
): Uint8Array {
  const isMatch = Uint8Array.from(frames, (frame, index) => Number(matches(frame, index)));
  const { parent, frame } = stacks;
  const isUnder = new Uint8Array(parent.length);
  for (let stack = 0; stack < parent.length; stack++) {
    isUnder[stack] =
      isMatch[frame[stack]] | (parent[stack] === NO_STACK ? 0 : isUnder[parent[stack]]);
  }
  return new Uint8Array(rows.stack.length).map((_, row) => isUnder[rows.stack[row]]);
}
