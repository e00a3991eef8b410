import { NOT_FOUND } from '@ljprof/base';
import { BUILTINS } from '../../symtab/builtins';
import type { Symtab } from '../../symtab/symtab';
import { SlotCache } from '../frames/slot-cache';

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

const INTERPRETER = /^lj_(BC|ff|fff|vmeta|cont|vm)_/;
/** Ordinary functions that the interpreter or a trace calls, though they are named like it. */
const INTERPRETER_HELPER =
  /^lj_vm_(ffi_call$|cpcall|cpuid|errno|fold|mod|floor|ceil|trunc|round|pow|exp|log|next|tobit|sfm|sfc|cachesync)/;

const ROLES = new Map<string, number>([
  ['lj_BC_FUNCC', Role.CallsC],
  ['lj_BC_FUNCCW', Role.CallsC],
  ['lj_ff_coroutine_resume', Role.Resumes],
  ['lj_ff_coroutine_wrap_aux', Role.Resumes],
  ['_start', Role.Root],
  ['coro_init', Role.Root],
  ['lua_call', Role.EntersVm],
  ['lua_pcall', Role.EntersVm],
  ['lua_resume', Role.EntersVm],
  ['luaT_call', Role.EntersVm],
  ['lua_cpcall', Role.EntersVmForC],
  ['lj_err_run', Role.CallsHandler],
  ['gc_call_finalizer', Role.CallsFinalizer],
  ['gc_finalize', Role.CallsFinalizer],
  ...BUILTINS.map(
    (name, id) => [`lj_cf_${name.replaceAll('.', '_')}`, Role.FirstBuiltin + id] as const,
  ),
]);

function isInterpreterName(name: string): boolean {
  return INTERPRETER.test(name) && !INTERPRETER_HELPER.test(name);
}

export function isEntry(role: number): boolean {
  return role >= Role.Interpreter && role <= Role.Resumes;
}

export function roleOfName(symbol: string): number {
  // Compilers add suffixes such as `.isra.0` and `.cold`.
  const name = symbol.split('.', 1)[0];
  return ROLES.get(name) ?? (isInterpreterName(name) ? Role.Interpreter : Role.None);
}

/** The role of each C symbol, worked out when a sample first has it. */
export class HostRoles {
  private readonly roles = new SlotCache();

  constructor(private readonly symtab: Symtab) {}

  of(slot: number): number {
    if (slot === NOT_FOUND) return Role.None;
    const role = this.roles.get(slot);
    return role === NOT_FOUND
      ? this.roles.set(slot, roleOfName(this.symtab.natives.nameOf(slot)))
      : role;
  }

  forget(slot: number): void {
    this.roles.forget(slot);
  }
}
