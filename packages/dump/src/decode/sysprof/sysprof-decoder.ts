import { NOT_FOUND } from '@ljprof/base';
import { Probe } from '../damage/probe';
import { END_MARK, type PartDecoder } from '../part-decoder';
import type { SysprofSink } from '../sinks';
import type { SymbolDecoder } from '../symbols/symbol-decoder';
import { type ByteWindow, Fault, headerFault } from '../window/byte-window';
import { C_SYMBOL, LUA_SYMBOL, LuaFrameKind, Sample, State, TRACE_SYMBOL } from './sample';
import { isSoundEvent, isStray } from './sound-event';
import { LONGEST_RUN, SHORTEST_HOLE, TAKEN_ZEROS, ZeroRuns } from './zero-runs';

/** What a 0 is, where a header should be. */
const enum Zero {
  Header,
  NullFrame,
  Undecided,
}

/** sysprof's stream, `ljp` 1 and 2. */
export class SysprofDecoder implements PartDecoder {
  nullHostFrames = 0;
  private readonly sample: Sample;
  private readonly zeroRuns = new ZeroRuns();
  /** The offset in the input where the last run of zeros that was taken for samples ends. */
  private zerosEnd = 0;
  private isAfterHostStack = false;
  private brokenSymbolEnd = -1;
  private hasHostFrames = false;
  private hasGap = false;
  private readonly streamStart: number;

  constructor(
    private readonly window: ByteWindow,
    private readonly symbols: SymbolDecoder,
    private readonly version: number,
    private readonly sink: SysprofSink,
    private readonly isEager: boolean,
  ) {
    this.sample = new Sample(window);
    this.streamStart = window.origin + window.position;
  }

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
    return isSoundEvent(probe, this.sample, this.version, this.symbols.symtab.natives);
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
    if (
      header === State.Interp &&
      !this.checkZeros(this.window.eventStart, this.followsBrokenSymbol)
    )
      return false;
    if (header === State.Interp && this.isAfterHostStack) {
      const zero = this.classifyZero();
      if (zero === Zero.Undecided) return false;
      if (zero === Zero.NullFrame) {
        this.nullHostFrames++;
        this.isAfterHostStack = false;
        return true;
      }
    }
    const isWhole = header <= State.Trace ? this.readSample() : this.readSymbol(header);
    if (!isWhole) return false;
    this.isAfterHostStack = header < State.Trace;
    if (header > State.Trace) this.noteEndOfSymbol();
    return true;
  }

  /** A whole symbol may end in one zero, for line 0, but not in two, or in one that cuts a number. */
  private noteEndOfSymbol(): void {
    const { bytes, origin, position } = this.window;
    const before = bytes[position - 2];
    if (bytes[position - 1] === 0 && (before === 0 || before >= 0x80))
      this.brokenSymbolEnd = origin + position;
  }

  private get followsBrokenSymbol(): boolean {
    return this.window.origin + this.window.eventStart === this.brokenSymbolEnd;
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
    const next = this.window.endOfZeros(position, position + 2);
    const moreZeros = next - position;
    // What follows `next` tells an end mark from an address that starts like one.
    const mayBeEnd = bytes[next] === END_MARK && this.window.isBlankAfter(next);
    if (!isLast && (next >= end || mayBeEnd)) return Zero.Undecided;
    if (moreZeros >= 2 || next === end) return Zero.Header;

    const isBeforeHeader = bytes[next] <= TRACE_SYMBOL || mayBeEnd;
    return isBeforeHeader === (moreZeros === 1) ? Zero.Header : Zero.NullFrame;
  }

  private readSample(): boolean {
    const { window, sample, sink } = this;
    const makesSense = sample.read(window.eventStart);
    window.position = sample.end;
    if (!makesSense) throw sample.describeFault();
    if (window.isPastEnd) return false;
    const isBeforeZero = window.position < window.end && window.bytes[window.position] === 0;
    if (!(isBeforeZero ? this.checkZerosAfterSample() : this.checkNextHeader())) return false;
    if (this.hasGap) this.checkDefinitions();

    if (sample.hostDepth > 0) this.hasHostFrames = true;
    sink.memo?.takeJudged();
    sink.sample?.(sample);
    return true;
  }

  /**
   * Damage that begins inside a sample may end it early, and shows only in what follows. This and
   * the next two throw a `Fault` if it does, and return false if more bytes are needed to tell.
   */
  private checkNextHeader(): boolean {
    const { window } = this;
    const { position, end, isLast } = window;
    if (position === end) return isLast || this.isEager;
    const next = window.bytes[position];
    if (next === END_MARK && window.isBlankAfter(position)) return isLast || this.isEager;
    if (next > TRACE_SYMBOL && this.hasStrayFrame()) throw headerFault(next);
    return true;
  }

  private checkZerosAfterSample(): boolean {
    const { window, sample } = this;
    const isDecided = this.checkZeros(window.position, sample.isImpossible);
    // A look at the event after the zeros has overwritten it.
    if (sample.end !== window.position) sample.read(window.eventStart);
    return isDecided || this.isEager;
  }

  private checkZeros(start: number, followsBrokenEvent: boolean): boolean {
    const { window, zeroRuns, hasHostFrames } = this;
    if (window.origin + start < this.zerosEnd) return true;
    const isRealDump = window.isInRealDump;
    const limit = hasHostFrames ? zeroRuns.limitAmongHostStacks(isRealDump) : LONGEST_RUN;
    const end = window.endOfZeros(start, start + limit);
    const length = end - start;
    let isHole = length === limit;
    if (!isHole && end === window.end && !window.isLast) return false;
    // A broken event has taken some of the zeros for its own fields.
    const shortest = followsBrokenEvent ? SHORTEST_HOLE - TAKEN_ZEROS : SHORTEST_HOLE;
    if (!isHole && length >= (isRealDump ? shortest : zeroRuns.limitAmongHostStacks(false))) {
      const isWholeAfter = hasHostFrames || this.isWholeEventAfterZeros(start, end);
      if (isWholeAfter === undefined) return false;
      const cutsEvent = followsBrokenEvent || !isWholeAfter;
      const bytesBefore = window.origin + start - this.streamStart;
      const run = { length, cutsEvent, bytesBefore, endsFile: end === window.end };
      isHole = hasHostFrames ? cutsEvent : zeroRuns.isHoleInModeL(run);
    }
    if (isHole) throw new Fault('the events give way to a run of zeros');
    zeroRuns.accept(length);
    this.zerosEnd = window.origin + end;
    return true;
  }

  /** Takes the zeros for empty samples, with no null frame among them. Undefined until it can tell. */
  private isWholeEventAfterZeros(start: number, end: number): boolean | undefined {
    const { window } = this;
    const isOdd = (end - start) % 2 === 1;
    if (end === window.end) return true;
    if (window.bytes[end] === END_MARK && window.isBlankAfter(end))
      return window.isLast ? !isOdd : undefined;
    // An odd zero must be the header of a sample with host frames.
    if (isOdd !== window.bytes[end] > TRACE_SYMBOL) return false;
    const probe = new Probe(window);
    probe.position = end - Number(isOdd);
    const isSound = this.isSound(probe);
    if (probe.isPastEnd) return window.isLast || undefined;
    return isSound && !(isOdd && this.hasStrayFrame());
  }

  private hasStrayFrame(): boolean {
    const { sample, symbols } = this;
    for (let frame = 0; frame < sample.hostDepth; frame++) {
      if (isStray(sample, frame, symbols.symtab.natives)) return true;
    }
    return false;
  }

  /** A sample says where its functions start, which shows if their definitions were replaced in a gap. */
  private checkDefinitions(): void {
    const { sample } = this;
    const { lua, traces } = this.symbols.symtab;
    const slotOf = (frame: number): number => lua.find(sample.low(frame), sample.high(frame));
    for (let frame = 0; frame < sample.luaDepth; frame++) {
      const slot = sample.kind(frame) === LuaFrameKind.Lua ? slotOf(frame) : NOT_FOUND;
      if (slot !== NOT_FOUND && lua.firstLine(slot) !== sample.lineOrId(frame))
        this.symbols.forgetLua(slot);
    }
    const trace = sample.state === State.Trace ? traces.find(sample.traceNumber) : NOT_FOUND;
    if (trace !== NOT_FOUND && traces.functionOf(trace) !== slotOf(0)) {
      traces.forget(trace);
      this.sink.traceChanged?.();
    }
  }
}
