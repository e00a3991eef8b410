import { withRoom } from '@ljprof/base';
import type { Symtab } from '../../symtab/symtab';
import type { ByteWindow } from '../window/byte-window';
import { Outcome } from '../window/kernel';
import { type Sample, State } from './sample';

export interface MemoOptions {
  /** A small number that is the same for Lua frames that count alike. */
  readonly identifyLua: (low: number, high: number, line: number) => number;
  /** Whether C frames count by their addresses, and not only by their functions. */
  readonly exactAddresses: boolean;
  /** Told of each sample's tally, in order. */
  readonly order?: { addSamples(tallies: Int32Array): void };
}

/**
 * Counts samples, and remembers what each one's frames meant, so that another like it is counted
 * without leaving the kernel. See kernel/decode/memo.ts.
 */
export class SampleMemo {
  /** How many samples each tally has. What a tally stands for is up to the sink. */
  tallies = new Float64Array(1024);
  private readonly single = new Int32Array(1);
  private readonly order: MemoOptions['order'];

  constructor(
    private readonly window: ByteWindow,
    private readonly symtab: Symtab,
    { identifyLua, exactAddresses, order }: MemoOptions,
  ) {
    this.order = order;
    const { kernel } = window;
    const { natives } = symtab;
    kernel.host = {
      identifyLua,
      findSymbol(low, high) {
        const slot = natives.floor(low, high);
        if (natives.reachesNext(slot)) {
          natives.writeRange(slot, kernel.outcome, Outcome.SymbolFirstLow);
          return slot;
        }
        kernel.outcome.set([low, high, low, high], Outcome.SymbolFirstLow);
        return natives.ownerAmong(slot, low, high);
      },
    };
    kernel.exports.startMemo(Number(exactAddresses));
  }

  count(tally: number): void {
    if (tally >= this.tallies.length) this.tallies = withRoom(this.tallies, tally + 1);
    this.tallies[tally]++;
    this.single[0] = tally;
    this.order?.addSamples(this.single);
  }

  /** Counts and passes over the known samples that come next. Returns whether there were any. */
  countRepeats(): boolean {
    const { window, tallies, order } = this;
    const { exports, batch, outcome } = window.kernel;
    const from = window.position;
    if (window.bytes[from] >= State.Trace) return false;
    for (
      let count = batch.length;
      count === batch.length;
      window.position = outcome[Outcome.Position]
    ) {
      count = exports.matchSamples(window.position, window.end);
      for (let index = 0; index < count; index++) tallies[batch[index]]++;
      if (count > 0) order?.addSamples(batch.subarray(0, count));
    }
    return window.position > from;
  }

  /** Remembers the sample that `countRepeats` stopped at. */
  remember({ state }: Sample, tally: number): void {
    if (state !== State.Trace) this.window.kernel.exports.rememberSample(tally);
  }

  forgetLua(slot: number): void {
    const { lua } = this.symtab;
    this.window.kernel.exports.forgetLuaAddress(lua.lowOf(slot), lua.highOf(slot));
  }

  forgetAll(): void {
    this.window.kernel.exports.forgetSamples();
  }
}
