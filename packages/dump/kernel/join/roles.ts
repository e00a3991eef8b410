/** What a host function says about where Lua code ran. */
export const enum Role {
  None,
  /** The interpreter, which is one frame for each entry to the VM. This and the next two are entries. */
  Interpreter,
  /** The interpreter, calling a C function or a builtin. */
  CallsC,
  /** The interpreter, resuming a coroutine, whose Lua stack omits its resumer. */
  Resumes,
  /** The first frame of a thread or a fiber. */
  Root,
  /** A function of the C API, about to enter the VM. */
  EntersVm,
  /** The same, but the VM will run a C function and no Lua. */
  EntersVmForC,
  /** Enters the VM, and leaves no mark of that on the Lua stack. */
  CallsFinalizer,
  /** The same, for the handler of an error. */
  CallsHandler,
  /** This plus a builtin's id is the C function that implements it. */
  FirstBuiltin,
}

/** Bits that say how a builtin runs. */
export const enum BuiltinTrait {
  /** It enters the VM again, to call Lua or an error's handler. */
  CallsBack = 1,
  IsOfCoroutines = 2,
  IsTraceback = 4,
}

export function isEntry(role: i32): bool {
  return role >= Role.Interpreter && role <= Role.Resumes;
}
