import { kernelMaker, PAGE_BYTES } from '@ljprof/base';
import { SlotColumn, KERNEL, type KernelExports } from './kernel.generated';

let kernel: KernelExports | undefined;

/**
 * The slots by ascending address; of several with one address, only the last. `Array.sort` takes
 * 12 ms more for Tarantool's 47,000 symbols, so that a merge of 40 dumps takes 1.43 s and not 0.96.
 */
export function slotsByAddress(
  low: Int32Array,
  high: Int32Array,
): { slots: Int32Array; inForce: Int32Array } {
  kernel ??= kernelMaker<KernelExports>(KERNEL)({});
  const { memory, columnAt, sortSlots } = kernel;
  const slots = low.length;
  const missing = columnAt(SlotColumn.Count, slots) - memory.buffer.byteLength;
  if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
  const view = (column: SlotColumn): Int32Array<ArrayBuffer> =>
    new Int32Array(memory.buffer, columnAt(column, slots), slots);
  view(SlotColumn.Low).set(low);
  view(SlotColumn.High).set(high);
  const length = sortSlots(slots);
  return {
    slots: view(SlotColumn.Sorted).slice(0, length),
    inForce: view(SlotColumn.InForce).slice(),
  };
}
