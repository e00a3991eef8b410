import type { Symtab } from '../../symtab/symtab';
import type { ByteWindow } from '../window/byte-window';
import { Outcome } from '../window/kernel';
import type { KernelHost } from '../window/kernel.generated';
import { State } from './sample';

export interface MemoOptions extends Omit<KernelHost, 'findSymbol'> {
  /** Whether C frames count by their addresses, and not only by their functions. */
  readonly exactAddresses: boolean;
  /** Takes a batch: a number for each sample, and the frames of each number that is new. See kernel/shared/samples.ts. */
  readonly count: (numbers: Int32Array, newSamples: Uint8Array) => void;
}

/** Reads samples without leaving the kernel, and numbers them by what their frames mean. See kernel/decode/memo.ts. */
export class SampleMemo {
  private readonly count: MemoOptions['count'];

  constructor(
    private readonly window: ByteWindow,
    private readonly symtab: Symtab,
    { identifyLua, identifyTrace, exactAddresses, count }: MemoOptions,
  ) {
    this.count = count;
    const { kernel } = window;
    const { natives } = symtab;
    kernel.host = {
      identifyLua,
      identifyTrace,
      findSymbol: (low, high) =>
        natives.ownerWithRange(low, high, kernel.outcome, Outcome.SymbolFirstLow),
    };
    kernel.exports.startMemo(Number(exactAddresses));
  }

  get hasHostFrames(): boolean {
    return this.window.kernel.outcome[Outcome.HasHostFrames] !== 0;
  }

  /** The VM state of the last sample that `takeMany` took. */
  get lastState(): number {
    return this.window.kernel.outcome[Outcome.State];
  }

  /** Takes the plain samples that come next; with `isWary`, only known ones. Returns whether there were any. */
  takeMany(isWary: boolean): boolean {
    const { window } = this;
    const { exports, outcome } = window.kernel;
    const from = window.position;
    if (window.bytes[from] > State.Trace) return false;
    for (;;) {
      const isFull = exports.matchSamples(window.position, window.end, isWary ? 1 : 0);
      window.position = outcome[Outcome.Position];
      if (!isFull) return window.position > from;
      this.flush();
    }
  }

  /** Takes the sample that `takeMany` stopped at, which the decoder has found sound. */
  takeJudged(): void {
    const { kernel, eventStart, end } = this.window;
    kernel.exports.takeSample(eventStart, end);
  }

  /** The batch has the slots of C symbols, so call this before one is defined. */
  flush(): void {
    const { outcome, batch, newSamples } = this.window.kernel;
    if (outcome[Outcome.Samples] === 0) return;
    this.count(
      batch.subarray(0, outcome[Outcome.Samples]),
      newSamples.subarray(0, outcome[Outcome.NewBytes]),
    );
    outcome[Outcome.Samples] = outcome[Outcome.NewBytes] = 0;
  }

  forgetLua(slot: number): void {
    const { lua } = this.symtab;
    this.window.kernel.exports.forgetLuaAddress(lua.lowOf(slot), lua.highOf(slot));
  }

  forgetTraces(): void {
    this.window.kernel.exports.forgetTraces();
  }

  forgetAll(): void {
    this.window.kernel.exports.forgetSamples();
  }
}
