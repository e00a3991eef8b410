import { kernelMaker, PAGE_BYTES } from '@ljprof/base';
import {
  KERNEL,
  type KernelExports as Exports,
  type KernelHost as Host,
  OutcomeSize,
} from './kernel.generated';

export { OutcomeField as Outcome } from './kernel.generated';

/** A kernel that a huge event made larger than this is not kept for another dump. */
const LARGEST_SPARE_WINDOW = 8 * 2 ** 20;

const newInstance = kernelMaker<Exports, Host>(KERNEL);
let spare: Kernel | undefined;

/** An instance of the parser's WebAssembly. Growing its window replaces every view of its memory. */
export class Kernel {
  readonly exports: Exports;
  /** What answers the kernel about addresses, while a sysprof recording is being counted. */
  host?: Host;
  outcome!: Int32Array;
  batch!: Int32Array;
  patterns!: Int32Array;
  patternDoubles!: Float64Array;
  sample!: Int32Array;
  newSamples!: Uint8Array;
  tape!: Uint8Array;
  window!: Uint8Array;
  windowView!: DataView;

  private constructor() {
    this.exports = newInstance({
      identifyLua: (low, high, line) => (this.host as Host).identifyLua(low, high, line),
      identifyTrace: (number) => (this.host as Host).identifyTrace(number),
      findSymbol: (low, high) => (this.host as Host).findSymbol(low, high),
    });
    this.growWindow(PAGE_BYTES);
  }

  /** The last one that was released, or a new one: a new memory is slow to make and to collect. */
  static acquire(): Kernel {
    const kernel = spare ?? new Kernel();
    spare = undefined;
    return kernel;
  }

  static release(kernel: Kernel): void {
    kernel.host = undefined;
    if (kernel.window.length <= LARGEST_SPARE_WINDOW) spare = kernel;
  }

  /** The window keeps its bytes. */
  growWindow(length: number): void {
    const { memory, OUTCOME, BATCH, BATCH_BYTES, PATTERNS } = this.exports;
    const { SAMPLE, NEW_SAMPLES, TAPE, TAPE_BYTES, WINDOW } = this.exports;
    const missing = WINDOW.value + length - memory.buffer.byteLength;
    if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
    const { buffer } = memory;
    this.outcome = new Int32Array(buffer, OUTCOME.value, OutcomeSize.Ints);
    this.batch = new Int32Array(buffer, BATCH.value, BATCH_BYTES.value / 4);
    this.patterns = new Int32Array(buffer, PATTERNS.value);
    this.patternDoubles = new Float64Array(buffer, PATTERNS.value);
    this.sample = new Int32Array(buffer, SAMPLE.value);
    this.newSamples = new Uint8Array(buffer, NEW_SAMPLES.value);
    this.tape = new Uint8Array(buffer, TAPE.value, TAPE_BYTES.value);
    this.window = new Uint8Array(buffer, WINDOW.value);
    this.windowView = new DataView(buffer, WINDOW.value);
  }
}
