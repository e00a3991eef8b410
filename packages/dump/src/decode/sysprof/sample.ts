import { MAX_STACK_DEPTH } from '../limits';
import {
  type ByteWindow,
  Fault,
  FinalFault,
  hexByte,
  longNumberFault,
} from '../window/byte-window';
import { Outcome } from '../window/kernel';
import {
  DecodedSampleField,
  DecodedSampleSize,
  SampleFault,
  StackFrameField,
  StackFrameSize,
} from '../window/kernel.generated';

/** The headers of sysprof's samples, as far as decoding tells them apart. */
export const enum State {
  Interp = 0,
  Trace = 9,
}

/** The headers of the other events. */
export const LUA_SYMBOL = 10;
export const C_SYMBOL = 11;
export const TRACE_SYMBOL = 12;

export const enum LuaFrameKind {
  Lua = 1,
  C = 2,
  Builtin = 3,
}

/**
 * The sample that the kernel decoded last. The methods take the index of a frame: the Lua frames
 * come first and the host frames after them, each innermost first. A trace has one Lua frame.
 */
export class Sample {
  offset = 0;
  /** Where it ends in the window. It is cut if that is past the window's end. */
  end = 0;
  /** An index into `VM_STATES`. */
  state = 0;
  luaDepth = 0;
  hostDepth = 0;
  /** Whether it has a number that no profiler writes. */
  isImpossible = false;
  private fault: SampleFault = SampleFault.None;

  constructor(private readonly window: ByteWindow) {}

  get traceNumber(): number {
    return this.field(-1, StackFrameField.Id);
  }

  /** Decodes the sample at a position, and returns false at bytes that make no sense. */
  read(position: number): boolean {
    const { kernel, end, origin } = this.window;
    this.fault = kernel.exports.readSample(position, end);
    this.offset = origin + position;
    this.end = kernel.outcome[Outcome.Position];
    this.isImpossible = kernel.outcome[Outcome.IsImpossible] !== 0;
    this.state = kernel.sample[DecodedSampleField.State];
    this.luaDepth = this.state === State.Trace ? 1 : kernel.sample[DecodedSampleField.LuaDepth];
    this.hostDepth = kernel.sample[DecodedSampleField.HostDepth];
    return this.fault === SampleFault.None;
  }

  /** Why `read` returned false. */
  describeFault(): Fault {
    if (this.fault === SampleFault.LongNumber) return longNumberFault();
    if (this.fault === SampleFault.FrameHeader)
      return new Fault(
        `${hexByte(this.window.bytes[this.end - 1])} is not the header of a Lua frame`,
      );
    // A Lua stack that long is a loop in the profiler. Any bytes but zeros can pass for a host stack.
    return this.fault === SampleFault.DeepLuaStack
      ? new FinalFault(`a Lua stack runs on past ${MAX_STACK_DEPTH} frames`, 'over-limit')
      : new Fault(`a host stack runs on past ${MAX_STACK_DEPTH} frames`, 'over-limit');
  }

  kind(frame: number): LuaFrameKind {
    return this.field(frame, StackFrameField.Kind) & 0xffff;
  }

  low(frame: number): number {
    return this.field(frame, StackFrameField.AddressLow);
  }

  high(frame: number): number {
    return this.field(frame, StackFrameField.AddressHigh);
  }

  /** A Lua function's first line, or a builtin's id. */
  lineOrId(frame: number): number {
    return this.field(frame, StackFrameField.Id);
  }

  /** The kernel keeps a trace's number in a frame before its function's. */
  private field(frame: number, field: StackFrameField): number {
    const index = this.state === State.Trace ? frame + 1 : frame;
    return this.window.kernel.sample[DecodedSampleSize.Ints + index * StackFrameSize.Ints + field];
  }
}
