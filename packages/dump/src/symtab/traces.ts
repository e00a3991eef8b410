import { PairIndex, withRoom } from '@ljprof/base';
import type { LuaFunctions } from './lua-functions';

const PROTOTYPE_LOW = 0;
const PROTOTYPE_HIGH = 1;
const START_LINE = 2;
const TRACE_SIZE = 3;

/** Where each trace starts. A number keeps its slot when it is reused. */
export class Traces {
  /** Whether a number has been defined twice, as happens after a flush. */
  reusesNumbers = false;
  private slots = new PairIndex();
  private traces = new Int32Array(64 * TRACE_SIZE);

  constructor(private readonly functions: LuaFunctions) {}

  /** The number's slot, or `NOT_FOUND`. */
  find(number: number): number {
    return this.slots.find(number, 0);
  }

  /**
   * The slot of the function that a trace starts in, or `NOT_FOUND`. It is looked up late, because
   * a trace can be written before its function; a live trace keeps its function alive.
   */
  functionOf(slot: number): number {
    const trace = slot * TRACE_SIZE;
    return this.functions.find(
      this.traces[trace + PROTOTYPE_LOW],
      this.traces[trace + PROTOTYPE_HIGH],
    );
  }

  forgetAll(): void {
    this.slots = new PairIndex();
  }

  /** It then has no place until it is defined again. */
  forget(slot: number): void {
    this.traces.fill(0, slot * TRACE_SIZE, (slot + 1) * TRACE_SIZE);
  }

  startLine(slot: number): number {
    return this.traces[slot * TRACE_SIZE + START_LINE];
  }

  define(number: number, prototypeLow: number, prototypeHigh: number, startLine: number): void {
    const known = this.slots.size;
    const trace = this.slots.intern(number, 0) * TRACE_SIZE;
    this.reusesNumbers ||= this.slots.size === known;
    if (trace === this.traces.length) this.traces = withRoom(this.traces, trace + TRACE_SIZE);
    this.traces[trace + PROTOTYPE_LOW] = prototypeLow;
    this.traces[trace + PROTOTYPE_HIGH] = prototypeHigh;
    this.traces[trace + START_LINE] = startLine;
  }
}
