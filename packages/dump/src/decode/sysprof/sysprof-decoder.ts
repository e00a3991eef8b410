import { MAX_STACK_DEPTH, MAX_ZERO_RUN } from '../limits';
import { END_MARK, type PartDecoder } from '../part-decoder';
import type { SysprofSink } from '../sinks';
import type { SymbolDecoder } from '../symbols/symbol-decoder';
import { type ByteWindow, Fault, hexByte } from '../window/byte-window';
import { LuaFrameKind, type RawStack, Sample, State } from './sample';

const LUA_SYMBOL = 10;
const C_SYMBOL = 11;
const TRACE_SYMBOL = 12;
const LUA_STACK_END = 0x80;

/** What a 0 is, where a header should be. */
const enum Zero {
  Header,
  NullFrame,
  Undecided,
}

/** sysprof's stream, `ljp` 1 and 2. */
export class SysprofDecoder implements PartDecoder {
  nullHostFrames = 0;
  private readonly sample = new Sample();
  private isAfterHostStack = false;
  private hasHostFrames = false;

  constructor(
    private readonly window: ByteWindow,
    private readonly symbols: SymbolDecoder,
    private readonly version: number,
    private readonly sink: SysprofSink,
  ) {}

  decode(): void {
    const { window } = this;
    const { memo } = this.sink;
    for (;;) {
      if (memo?.countRepeats()) this.isAfterHostStack = true;
      window.eventStart = window.position;
      if (window.position >= window.end || !this.readEvent(window.readByte())) return;
    }
  }

  private readEvent(header: number): boolean {
    if (header >= END_MARK) return false;
    if (header === State.Interp && this.isAfterHostStack) {
      const zero = this.classifyZero();
      if (zero === Zero.Undecided) return false;
      if (zero === Zero.NullFrame) {
        this.nullHostFrames++;
        this.isAfterHostStack = false;
        return true;
      }
    }
    const isWhole = header <= State.Trace ? this.readSample(header) : this.readSymbol(header);
    if (isWhole) this.isAfterHostStack = header < State.Trace;
    return isWhole;
  }

  private readSymbol(header: number): boolean {
    if (this.version === 1) {
      if (header === LUA_SYMBOL) return this.symbols.readNative();
    } else {
      if (header === LUA_SYMBOL) return this.symbols.readLua();
      if (header === C_SYMBOL) return this.symbols.readNative();
      if (header === TRACE_SYMBOL) return this.symbols.readTrace(false);
    }
    throw new Fault(`${hexByte(header)} is not the header of an event`);
  }

  /**
   * Broken unwinding ends a host stack with a null frame and then the terminator, so a 0 after a
   * terminator may not be an `INTERP` header. A true one is followed by an address, or by its own
   * terminator and then a header.
   */
  private classifyZero(): Zero {
    const { bytes, end, isLast, position } = this.window;
    const furthest = Math.min(end, position + (this.hasHostFrames ? MAX_ZERO_RUN : 2));
    let next = position;
    while (next < furthest && bytes[next] === 0) next++;
    const moreZeros = next - position;
    if (moreZeros === MAX_ZERO_RUN) throw new Fault('the events give way to a run of zeros');
    // The byte after `next` tells an end mark from an address that starts like one.
    if (!isLast && next + (bytes[next] === END_MARK ? 1 : 0) >= end) return Zero.Undecided;
    if (moreZeros >= 2 || next === end) return Zero.Header;

    const isBeforeHeader =
      bytes[next] <= TRACE_SYMBOL || (bytes[next] === END_MARK && next + 1 === end);
    return isBeforeHeader === (moreZeros === 1) ? Zero.Header : Zero.NullFrame;
  }

  private readSample(state: number): boolean {
    const { window, sample, sink } = this;
    sample.lua.depth = sample.host.depth = 0;
    if (state === State.Trace) {
      sample.traceNumber = window.readInteger();
      this.readLuaFrame(LuaFrameKind.Lua);
    } else {
      if (state >= State.LuaFunction && state <= State.CFunction) this.readLuaStack();
      this.readHostStack();
    }
    if (window.isPastEnd) return false;

    sample.state = state;
    sample.offset = window.origin + window.eventStart;
    if (sample.host.depth > 0) this.hasHostFrames = true;
    const tally = sink.sample(sample);
    sink.memo?.remember(sample, tally);
    return true;
  }

  private readLuaStack(): void {
    const { window } = this;
    for (let kind = window.readByte(); kind !== LUA_STACK_END; kind = window.readByte()) {
      if (window.isPastEnd) return;
      if (kind < LuaFrameKind.Lua || kind > LuaFrameKind.Builtin) {
        throw new Fault(`${hexByte(kind)} is not the header of a Lua frame`);
      }
      this.readLuaFrame(kind);
    }
  }

  private readLuaFrame(kind: LuaFrameKind): void {
    const { window } = this;
    const stack = this.sample.lua;
    if (stack.depth === stack.low.length) makeRoom(stack, 'Lua');
    const frame = stack.depth++;
    stack.kind[frame] = kind;
    stack.low[frame] = kind === LuaFrameKind.Builtin ? window.readInteger() : window.readAddress();
    stack.high[frame] = window.high;
    if (kind === LuaFrameKind.Lua) stack.line[frame] = window.readInteger();
  }

  private readHostStack(): void {
    const { window } = this;
    const stack = this.sample.host;
    while (window.bytes[window.position] !== 0) {
      if (stack.depth === stack.low.length) makeRoom(stack, 'host');
      stack.low[stack.depth] = window.readAddress();
      stack.high[stack.depth++] = window.high;
    }
    window.position++;
  }
}

/** A stack's room doubles from 64, so it is full exactly at the limit, which is a power of two. */
function makeRoom(stack: RawStack, which: string): void {
  if (stack.depth >= MAX_STACK_DEPTH) {
    throw new Fault(`a ${which} stack runs on past ${MAX_STACK_DEPTH} frames`, 'over-limit');
  }
  stack.grow();
}
