import { NOT_FOUND } from '@ljprof/base';
import type { Probe } from '../damage/probe';
import { MAX_STACK_DEPTH, MAX_ZERO_RUN } from '../limits';
import { END_MARK, type PartDecoder } from '../part-decoder';
import type { SysprofSink } from '../sinks';
import type { SymbolDecoder } from '../symbols/symbol-decoder';
import { type ByteWindow, Fault, FinalFault, headerFault, hexByte } from '../window/byte-window';
import {
  C_SYMBOL,
  LUA_STACK_END,
  LUA_SYMBOL,
  LuaFrameKind,
  type RawStack,
  Sample,
  State,
  TRACE_SYMBOL,
} from './sample';
import { isSoundEvent } from './sound-event';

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
  private hasGap = false;

  constructor(
    private readonly window: ByteWindow,
    private readonly symbols: SymbolDecoder,
    private readonly version: number,
    private readonly sink: SysprofSink,
    private readonly isEager: boolean,
  ) {}

  decode(): void {
    const { window } = this;
    const { memo } = this.sink;
    for (;;) {
      if (memo?.takeMany(this.hasGap)) {
        this.isAfterHostStack = memo.lastState !== State.Trace;
        this.hasHostFrames ||= memo.hasHostFrames;
      }
      window.eventStart = window.position;
      if (window.position >= window.end || !this.readEvent(window.readByte())) return;
    }
  }

  isSound(probe: Probe): boolean {
    return isSoundEvent(probe, this.version, this.symbols.symtab.natives);
  }

  mayEndAt(position: number): boolean {
    return this.window.isBlankAfter(position);
  }

  resume(): void {
    this.hasGap = true;
    // A probe stops before a null frame.
    this.isAfterHostStack = true;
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
      if (header === LUA_SYMBOL) return this.readNative();
    } else {
      if (header === LUA_SYMBOL) return this.symbols.readLua();
      if (header === C_SYMBOL) return this.readNative();
      if (header === TRACE_SYMBOL) return this.symbols.readTrace(false);
    }
    throw headerFault(header);
  }

  private readNative(): boolean {
    this.sink.memo?.flush();
    return this.symbols.readNative();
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
    // What follows `next` tells an end mark from an address that starts like one.
    const mayBeEnd = bytes[next] === END_MARK && this.window.isBlankAfter(next);
    if (!isLast && (next >= end || mayBeEnd)) return Zero.Undecided;
    if (moreZeros >= 2 || next === end) return Zero.Header;

    const isBeforeHeader = bytes[next] <= TRACE_SYMBOL || mayBeEnd;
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
    if (window.isPastEnd || !this.isBorneOut()) return false;
    if (this.hasGap) this.checkDefinitions(state);

    sample.state = state;
    sample.offset = window.origin + window.eventStart;
    if (sample.host.depth > 0) this.hasHostFrames = true;
    sink.memo?.takeJudged();
    sink.sample?.(sample);
    return true;
  }

  /**
   * Damage that begins inside a sample may end it early, and shows only in what follows. Returns
   * false while that has not come.
   */
  private isBorneOut(): boolean {
    const { bytes, position, end, isLast } = this.window;
    const next = bytes[position];
    if (position < end && next > 0 && next <= TRACE_SYMBOL) return true;
    let after = position;
    while (after < Math.min(end, position + MAX_ZERO_RUN + 1) && bytes[after] === 0) after++;
    if (after > position + MAX_ZERO_RUN) {
      if (this.hasHostFrames) throw new Fault('the events give way to a run of zeros');
      return true;
    }
    if (after === end) return isLast || this.isEager;
    if (next === END_MARK && this.window.mayBeLastByte(position)) return this.isEager;
    const isBadHeader =
      after === position && !(next === END_MARK && this.window.isBlankAfter(position));
    if (isBadHeader && this.sample.host.depth > 0 && !this.isWhollyKnown()) throw headerFault(next);
    return true;
  }

  /** Whether every host address lies in a function, as those of garbage do not. */
  private isWhollyKnown(): boolean {
    const { natives } = this.symbols.symtab;
    const { low, high, depth } = this.sample.host;
    for (let frame = 0; frame < depth && natives.size > 0; frame++) {
      if (
        natives.ownerAmong(natives.floor(low[frame], high[frame]), low[frame], high[frame]) ===
        NOT_FOUND
      )
        return false;
    }
    return true;
  }

  /** A sample says where its functions start, which shows if their definitions were replaced in a gap. */
  private checkDefinitions(state: number): void {
    const { lua, traces } = this.symbols.symtab;
    const { kind, low, high, line, depth } = this.sample.lua;
    for (let frame = 0; frame < depth; frame++) {
      const slot = kind[frame] === LuaFrameKind.Lua ? lua.find(low[frame], high[frame]) : NOT_FOUND;
      if (slot !== NOT_FOUND && lua.firstLine(slot) !== line[frame]) this.symbols.forgetLua(slot);
    }
    const trace = state === State.Trace ? traces.find(this.sample.traceNumber) : NOT_FOUND;
    if (trace !== NOT_FOUND && traces.functionOf(trace) !== lua.find(low[0], high[0])) {
      traces.forget(trace);
      this.sink.traceChanged?.();
    }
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
    if (stack.depth === stack.room) makeRoom(stack, 'Lua');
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
      if (stack.depth === stack.room) makeRoom(stack, 'host');
      stack.low[stack.depth] = window.readAddress();
      stack.high[stack.depth++] = window.high;
    }
    window.position++;
  }
}

function makeRoom(stack: RawStack, which: 'Lua' | 'host'): void {
  if (stack.depth >= MAX_STACK_DEPTH) {
    // A Lua stack that long is a loop in the profiler. Any bytes but zeros can pass for a host stack.
    const Kind = which === 'Lua' ? FinalFault : Fault;
    throw new Kind(`a ${which} stack runs on past ${MAX_STACK_DEPTH} frames`, 'over-limit');
  }
  stack.grow();
}
