import { kernelMaker, LjprofError } from '@ljprof/base';
import {
  ANALYSING_KERNEL,
  KERNEL,
  type KernelExports,
  type KernelHost,
  TotalsSize,
} from './kernel.generated';

/** The exports of kernel/heap/index.ts. Each is described where it is defined. */
export type HeapKernel = KernelExports;

const newPlain = kernelMaker<HeapKernel, KernelHost>(KERNEL);
const newAnalysing = kernelMaker<HeapKernel, KernelHost>(ANALYSING_KERNEL);

const IDLE_HOST: KernelHost = {
  resolveSite: () => 0,
  isInProgram: () => 0,
  sizeRose: () => undefined,
  grownBlock: () => undefined,
  countedBlock: () => undefined,
  outOfMemory() {
    throw new LjprofError(
      'over-limit',
      'the live blocks need more memory than there is, or over 4 GiB; read a shorter recording',
    );
  },
};

/** A heap with no blocks. Without a host, it can only put and remove them. */
export function newHeapKernel(host: Partial<KernelHost> = {}, analyses = false): HeapKernel {
  return (analyses ? newAnalysing : newPlain)({ ...IDLE_HOST, ...host });
}

/** Records of one layout in the kernel's memory. They are good until that grows. */
export class Records {
  private readonly doubles: Float64Array;
  private readonly integers: Uint32Array;

  constructor(
    { memory }: HeapKernel,
    address: number,
    private readonly recordBytes = 0,
  ) {
    this.doubles = new Float64Array(memory.buffer, address >>> 0);
    this.integers = new Uint32Array(memory.buffer, address >>> 0);
  }

  double(field: number, record = 0): number {
    return this.doubles[(record * this.recordBytes) / 8 + field];
  }

  integer(field: number, record = 0): number {
    return this.integers[(record * this.recordBytes) / 4 + field];
  }
}

/** By `TotalsField`. */
export function heapTotalsOf({ memory, TOTALS }: HeapKernel): Float64Array {
  return new Float64Array(memory.buffer, TOTALS.value, TotalsSize.Doubles).slice();
}
