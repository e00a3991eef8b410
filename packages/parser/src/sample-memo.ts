import { NOT_FOUND, type Symtab, withRoom } from '@ljprof/symtab';
import type { ByteWindow } from './byte-window';
import { Outcome } from './kernel';
import { LuaFrameKind, type Sample, State } from './sample';

/** A shorter sample is decoded as fast as it is looked up, and `00 00` can mean two things. */
const MIN_LENGTH = 4;
/** After filling up to little use, the memo stands aside for this many samples. */
const REST_SAMPLES = 1 << 20;

/**
 * Counts samples, and remembers them by their bytes so that a repeat is counted without being
 * decoded or resolved. The samples themselves are in kernel/memo.ts.
 */
export class SampleMemo {
  /** How many samples each tally has. What a tally stands for is up to the sink. */
  tallies = new Float64Array(1024);
  private hits = 0;
  private restingFor = 0;

  constructor(
    private readonly window: ByteWindow,
    private readonly symtab: Symtab,
  ) {
    this.forgetAll();
  }

  count(tally: number): void {
    if (tally >= this.tallies.length) this.tallies = withRoom(this.tallies, tally + 1);
    this.tallies[tally]++;
  }

  /** Counts and passes over the remembered samples that come next. Returns whether there were any. */
  countRepeats(): boolean {
    const { window, tallies } = this;
    const { exports, batch, outcome } = window.kernel;
    const from = window.position;
    if (this.restingFor > 0 || window.bytes[from] >= State.Trace) return false;
    for (
      let count = batch.length;
      count === batch.length;
      window.position = outcome[Outcome.Position]
    ) {
      count = exports.matchSamples(window.position, window.end);
      for (let index = 0; index < count; index++) tallies[batch[index]]++;
      this.hits += count;
    }
    return window.position > from;
  }

  /** Remembers the sample that was just read, between the window's `eventStart` and `position`. */
  remember({ state, lua }: Sample, tally: number): void {
    const { kernel, bytes, eventStart, position } = this.window;
    const length = position - eventStart;
    if (this.restingFor > 0) this.restingFor--;
    if (this.restingFor > 0 || state === State.Trace || length < MIN_LENGTH) return;
    // Such a sample reads as a null frame after a host stack, so its bytes alone do not settle it.
    if (state === State.Interp && bytes[eventStart + 1] < 0x80) return;
    if (!kernel.exports.memoHasRoom(length, lua.depth)) this.startAgain();

    const entry = kernel.exports.rememberSample(eventStart, length, tally);
    for (let frame = 0; entry !== 0 && frame < lua.depth; frame++) {
      if (lua.kind[frame] !== LuaFrameKind.Lua) continue;
      kernel.exports.dependOnLua(entry, this.symtab.lua.find(lua.low[frame], lua.high[frame]));
    }
  }

  /** Forgets the samples that name this slot's address, or an address that had no meaning. */
  forgetLua(slot: number): void {
    const { exports } = this.window.kernel;
    exports.forgetLua(slot);
    if (slot === this.symtab.lua.size - 1) exports.forgetLua(NOT_FOUND);
  }

  forgetAll(): void {
    this.window.kernel.exports.forgetSamples();
    this.hits = 0;
  }

  private startAgain(): void {
    const forgotten = this.window.kernel.exports.forgetSamples();
    if (2 * this.hits < forgotten) this.restingFor = REST_SAMPLES;
    this.hits = 0;
  }
}
