import { formatBytes, LjprofError } from '@ljprof/base';

/** Naming, analysing and writing need the rest. */
const MOST_OF_HEAP = 0.65;
/** A smaller input fills no heap, and need not wait for the module to load. */
const LEAST_BYTES = 4 * 2 ** 20;
const BYTES_BETWEEN_LOOKS = 2 ** 20;

let lastLook = 0;

/** Refuses an input whose names are filling the heap, where V8 would abort. Call it as reading goes on. */
export function guardHeap(bytesRead: number): void {
  if (bytesRead < LEAST_BYTES || Math.abs(bytesRead - lastLook) < BYTES_BETWEEN_LOOKS) return;
  lastLook = bytesRead;
  const { used_heap_size: used, heap_size_limit: limit } = process
    .getBuiltinModule('node:v8')
    .getHeapStatistics();
  if (used < MOST_OF_HEAP * limit) return;
  const advice = `raise it with NODE_OPTIONS=--max-old-space-size=${Math.ceil((4 * limit) / 2 ** 20)}`;
  throw new LjprofError(
    'over-limit',
    `the input has too many distinct names and stacks for Node's heap of ${formatBytes(limit)}; ${advice}`,
  );
}
