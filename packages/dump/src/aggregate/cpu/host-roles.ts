import { BUILTINS } from '../../symtab/builtins';
import { BuiltinTrait, Role } from './kernel.generated';

export { Role };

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

/** `pcall` and metamethods stay in the same entry of the VM. */
const CALLS_BACK = [
  'string.gsub',
  'table.sort',
  'load',
  'dofile',
  'collectgarbage',
  'print',
  'debug.debug',
  'error',
  'assert',
];

export function traitsOfBuiltin(id: number): number {
  const name = BUILTINS[id] ?? '';
  if (name.startsWith('coroutine.')) return BuiltinTrait.IsOfCoroutines;
  if (name === 'debug.traceback') return BuiltinTrait.IsTraceback;
  return CALLS_BACK.includes(name) ? BuiltinTrait.CallsBack : 0;
}
