// What the decoding kernel hands to the joining kernel.

/** The headers of sysprof's samples, as far as the kernels tell them apart. */
export const INTERP: u32 = 0;
export const C_FUNCTION: u32 = 3;
export const TRACE: u32 = 9;

export const LUA_FRAME: u32 = 1;
export const C_FRAME: u32 = 2;
export const BUILTIN_FRAME: u32 = 3;
export const LUA_STACK_END: u32 = 0x80;

/** The slot of an address that is in no function is this or lower. */
export const NO_SLOT: i32 = -1;

@unmanaged
export class StackFrame {
  /** A builtin has none. */
  address: u64;
  /** The profile's frame for Lua code, a builtin's id, or the slot of a C symbol. */
  id: i32;
  /** `LUA_FRAME`, `C_FRAME` or `BUILTIN_FRAME`. A host frame has none. */
  kind: u16;
  /** The joining kernel's: a host frame's `Role`, or whether a C function has a symbol of its own. */
  mark: u16;
}

/**
 * The header of a sample. Its Lua frames follow, and then its host frames, each
 * innermost first. A trace has two Lua frames: itself, and its function.
 */
@unmanaged
export class DecodedSample {
  /** What the batch calls it, and the samples like it. */
  number: u32;
  state: u32;
  luaDepth: i32;
  hostDepth: i32;

  @inline frame(index: i32): StackFrame {
    return changetype<StackFrame>(
      changetype<usize>(this) + offsetof<DecodedSample>() + index * offsetof<StackFrame>(),
    );
  }

  @inline get end(): usize {
    return changetype<usize>(this.frame(this.luaDepth + this.hostDepth));
  }
}
