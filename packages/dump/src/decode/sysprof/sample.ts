import { withRoom } from '@ljprof/base';

/** The headers of sysprof's samples, as far as decoding tells them apart. */
export const enum State {
  Interp = 0,
  LuaFunction = 1,
  CFunction = 3,
  Trace = 9,
}

/** The headers of the other events. */
export const LUA_SYMBOL = 10;
export const C_SYMBOL = 11;
export const TRACE_SYMBOL = 12;

export const LUA_STACK_END = 0x80;

export const enum LuaFrameKind {
  Lua = 1,
  C = 2,
  Builtin = 3,
}

/** A stack in columns, innermost frame first. A host stack uses only `low` and `high`. */
export class RawStack {
  depth = 0;
  /** It doubles, and so meets the limit on depth exactly. */
  room = 64;
  kind = new Uint8Array(64);
  /** The halves of an address; for a builtin, `low` is its id. */
  low = new Int32Array(64);
  high = new Int32Array(64);
  line = new Int32Array(64);

  grow(): void {
    const length = (this.room *= 2);
    this.kind = withRoom(this.kind, length);
    this.low = withRoom(this.low, length);
    this.high = withRoom(this.high, length);
    this.line = withRoom(this.line, length);
  }
}

/** A sample as it was recorded. A trace's function is the one frame of its Lua stack. */
export class Sample {
  offset = 0;
  /** An index into `VM_STATES`. */
  state = 0;
  traceNumber = 0;
  readonly lua = new RawStack();
  readonly host = new RawStack();
}
