import { kernelMaker, PAGE_BYTES } from '@ljprof/base';
import { Column, KERNEL, type KernelExports } from './kernel.generated';

export interface AddressOrder {
  /** For each slot that stands, the one with the next higher address, or `NOT_FOUND`. */
  readonly next: Int32Array<ArrayBuffer>;
  /** For each slot, the last one that has its address. */
  readonly standing: Int32Array<ArrayBuffer>;
  /** All the slots, by ascending address. It is good until the next call. */
  readonly sorted: Int32Array;
}

let kernel: KernelExports | undefined;

/** It is done once for a dump, so JavaScript would do it all before V8 had compiled the loops. */
export function orderOf(low: Int32Array, high: Int32Array): AddressOrder {
  kernel ??= kernelMaker<KernelExports>(KERNEL)({});
  const { memory, columnAt, putInOrder } = kernel;
  const slots = low.length;
  const missing = columnAt(Column.Count, slots) - memory.buffer.byteLength;
  if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
  const view = (column: Column): Int32Array<ArrayBuffer> =>
    new Int32Array(memory.buffer, columnAt(column, slots), slots);
  view(Column.Low).set(low);
  view(Column.High).set(high);
  putInOrder(slots);
  return {
    next: view(Column.Next).slice(),
    standing: view(Column.Standing).slice(),
    sorted: view(Column.Sorted),
  };
}
