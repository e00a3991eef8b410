import type { Frame, Sums } from '@ljprof/profile';

/** The figures of a box or a function. Those of the baseline are 0 if there is none. */
export interface Amounts {
  /** With that of the traces that it answers for. */
  self: number;
  total: number;
  /** The part of `self` that is in those traces. */
  traced: number;
  /** The part of `total` that rests on estimated callers. */
  estimated: number;
  selfBefore: number;
  totalBefore: number;
  /** The room for chance in a comparison; see `Comparison.spread`. */
  selfSpread: number;
  totalSpread: number;
}

export interface FunctionAmounts extends Amounts {
  readonly frame: Frame;
  /** Whether it is a box of an inverted graph that stands only as a caller, and so has no self value. */
  isCaller?: boolean;
}

/** Amounts in columns, by node or by function. */
export interface AmountColumns {
  readonly after: Sums;
  /** Only in a comparison. */
  readonly before?: Sums & { readonly spread: Sums };
  /** Only where a function answers for a trace. `after.self` lacks this part. */
  readonly traced?: Float64Array;
  /** Only where some callers are estimated. */
  readonly estimated?: Float64Array;
}

export function noAmounts(): Amounts {
  return {
    self: 0,
    total: 0,
    traced: 0,
    estimated: 0,
    selfBefore: 0,
    totalBefore: 0,
    selfSpread: 0,
    totalSpread: 0,
  };
}

export function noAmountsFor(frame: Frame): FunctionAmounts {
  return { frame, ...noAmounts() };
}

export function addSelf(amounts: Amounts, columns: AmountColumns, at: number): void {
  const { after, before, traced } = columns;
  amounts.self += after.self[at] + (traced ? traced[at] : 0);
  amounts.traced += traced ? traced[at] : 0;
  if (!before) return;
  amounts.selfBefore += before.self[at];
  amounts.selfSpread += before.spread.self[at];
}

/** Adds a total, or else a self value, to the totals. */
export function addTotal(
  amounts: Amounts,
  { after, before, estimated }: AmountColumns,
  at: number,
  column: keyof Sums = 'total',
): void {
  amounts.total += after[column][at];
  if (estimated && column === 'total') amounts.estimated += estimated[at];
  if (!before) return;
  amounts.totalBefore += before[column][at];
  amounts.totalSpread += before.spread[column][at];
}
