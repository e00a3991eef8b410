import { kernelMaker, PAGE_BYTES } from '@ljprof/base';
import { Column, KERNEL, type KernelExports } from './kernel.generated';

let kernel: KernelExports | undefined;

/**
 * The slots by ascending address; of several with one address, only the last. `Array.sort` takes
 * 14 ms more for Tarantool's 47,000 symbols, which makes a merge of many dumps a third slower.
 */
export function slotsByAddress(low: Int32Array, high: Int32Array): number[] {
  kernel ??= kernelMaker<KernelExports>(KERNEL)({});
  const { memory, columnAt, sortSlots } = kernel;
  const slots = low.length;
  const missing = columnAt(Column.Count, slots) - memory.buffer.byteLength;
  if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
  const view = (column: Column): Int32Array<ArrayBuffer> =>
    new Int32Array(memory.buffer, columnAt(column, slots), slots);
  view(Column.Low).set(low);
  view(Column.High).set(high);
  const sorted = view(Column.Sorted).subarray(0, sortSlots(slots));
  return new Array<number>(sorted.length).fill(0).map((_, at) => sorted[at]);
}
