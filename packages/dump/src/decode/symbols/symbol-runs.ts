import { NOT_FOUND } from '@ljprof/base';
import type { ByteWindow } from '../window/byte-window';

/** A shorter run is not worth its room on the tape. */
const SHORTEST_RUN = 1024;

/** C symbols that came one after another in the stream. The kernel keeps its bytes, in an area called the tape. */
class SymbolRun {
  length = 0;
  symbols = 0;
  /** False once a symbol from outside the run has defined one of its addresses. */
  isInForce = true;
  firstSlot = NOT_FOUND;

  constructor(readonly tapeStart: number) {}
}

/**
 * In a symbol flood the profiler writes the same runs of C symbols again and again. Defining a run
 * twice does what defining it once does, so a run that comes again is passed over whole. That
 * reads the benchmark's flood in 0.5 s, and not 3 s.
 */
export class SymbolRuns {
  /** The run that last defined each slot. */
  private readonly runOfSlot: (SymbolRun | undefined)[] = [];
  private onTape: SymbolRun[] = [];
  private current = new SymbolRun(0);
  /** The offset in the input where a symbol would extend the current run. */
  private currentEnd = -1;

  constructor(private readonly window: ByteWindow) {}

  /** Whether the event that is being read directly follows a symbol that was added. */
  get isInRun(): boolean {
    return this.window.origin + this.window.eventStart === this.currentEnd;
  }

  /** Whether it does so in a run that is likely to go on. */
  get isLong(): boolean {
    return this.isInRun && this.current.length >= SHORTEST_RUN;
  }

  /** The run that starts at this slot, if the window has its bytes again, as far as the window goes. */
  findRepeat(slot: number): SymbolRun | undefined {
    const { kernel, eventStart, end, isLast } = this.window;
    const run = slot === NOT_FOUND ? undefined : this.runOfSlot[slot];
    if (!run?.isInForce || run.firstSlot !== slot || run.length < SHORTEST_RUN) return undefined;
    if (isLast && eventStart + run.length > end) return undefined;
    return kernel.exports.matchesTape(
      run.tapeStart,
      eventStart,
      Math.min(run.length, end - eventStart),
    )
      ? run
      : undefined;
  }

  /** Adds the symbols between the window's `eventStart` and `position`. `claim` each one's slot next. */
  extend(symbols: number): void {
    const { kernel, bytes, origin, eventStart, position } = this.window;
    const length = position - eventStart;
    if (!this.isInRun) this.startRun();
    if (this.current.tapeStart + this.current.length + length > kernel.tape.length)
      this.clearTape();
    if (length > kernel.tape.length) return;
    const run = this.current;
    kernel.tape.set(bytes.subarray(eventStart, position), run.tapeStart + run.length);
    run.length += length;
    run.symbols += symbols;
    this.currentEnd = origin + position;
  }

  claim(slot: number): void {
    const run = this.current;
    if (run.firstSlot === NOT_FOUND) run.firstSlot = slot;
    while (this.runOfSlot.length <= slot) this.runOfSlot.push(undefined);
    const earlier = this.runOfSlot[slot];
    if (earlier && earlier !== run) earlier.isInForce = false;
    this.runOfSlot[slot] = run;
  }

  private startRun(): void {
    const { current } = this;
    const isKept = current.length >= SHORTEST_RUN;
    if (isKept) this.onTape.push(current);
    this.current = new SymbolRun(current.tapeStart + (isKept ? current.length : 0));
  }

  private clearTape(): void {
    for (const run of [...this.onTape, this.current]) run.isInForce = false;
    this.onTape = [];
    this.current = new SymbolRun(0);
  }
}
