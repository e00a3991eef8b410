import { withRoom } from '@ljprof/base';
import { LuaFrameKind } from '../../decode/sysprof/sample';
import { BUILTINS } from '../../symtab/builtins';
import { isEntry, Role } from './host-roles';
import type { ResolvedSample } from './resolved-sample';

/** Builtins that enter the VM again to call Lua or an error's handler. `pcall` and metamethods stay in the same entry. */
const CALLS_BACK = new Set(
  [
    'string.gsub',
    'table.sort',
    'load',
    'dofile',
    'collectgarbage',
    'print',
    'debug.debug',
    'error',
    'assert',
  ].map((name) => BUILTINS.indexOf(name)),
);

const TRACEBACK = BUILTINS.indexOf('debug.traceback');

/**
 * A sample's entries, which are the interpreter's host frames, and its runs, which are the parts of
 * its Lua stack that one entry each must have run. Both are listed outermost first.
 */
export class Runs {
  entryCount = 0;
  /** Indices into the host stack. */
  entry = new Int32Array(64);
  /** Whether each entry runs a finalizer that may have no run of its own. */
  isFinalizer = new Uint8Array(64);

  runCount = 0;
  /** The index in the Lua stack of each run's innermost frame. */
  last = new Int32Array(64);

  /** Whether the innermost entry runs an error's handler. */
  private endsInHandler = false;
  private endsRun = new Uint8Array(64);

  /** The index in the Lua stack of a run's outermost frame. */
  first(run: number): number {
    return run === 0 ? 0 : this.last[run - 1] + 1;
  }

  load(sample: ResolvedSample): void {
    this.findEntries(sample);
    const { luaDepth, luaKind, luaId } = sample;
    this.last = withRoom(this.last, luaDepth);
    const endsRun = (this.endsRun = withRoom(this.endsRun, luaDepth));
    for (let index = 0; index < luaDepth; index++) {
      const kind = luaKind[index];
      endsRun[index] = Number(
        kind === LuaFrameKind.C || (kind === LuaFrameKind.Builtin && CALLS_BACK.has(luaId[index])),
      );
    }
    this.markRunningBuiltins(sample);
    if (this.entryCount > 1 && (this.endsInHandler || this.isFinalizer[this.entryCount - 1]))
      this.markInterruption(sample);

    this.runCount = 0;
    for (let index = 0; index < luaDepth; index++) {
      if (endsRun[index] || index === luaDepth - 1) this.last[this.runCount++] = index;
    }
  }

  private findEntries({ hostDepth, hostRole }: ResolvedSample): void {
    this.entry = withRoom(this.entry, hostDepth);
    this.isFinalizer = withRoom(this.isFinalizer, hostDepth);
    this.entryCount = 0;
    this.endsInHandler = false;
    let caller = Role.None;
    for (let index = 0; index < hostDepth; index++) {
      const role = hostRole[index];
      if (role === Role.CallsFinalizer || role === Role.CallsHandler) caller = role;
      if (!isEntry(role)) continue;
      this.entry[this.entryCount] = index;
      this.isFinalizer[this.entryCount++] = Number(caller === Role.CallsFinalizer);
      this.endsInHandler = caller === Role.CallsHandler;
      caller = Role.None;
    }
  }

  /** Any builtin that is on the host stack ends a run: it ran a finalizer or an FFI callback. */
  private markRunningBuiltins(sample: ResolvedSample): void {
    let index = sample.luaDepth - 1;
    for (let entry = this.entryCount - 1; entry >= 0 && index >= 0; entry--) {
      const callee = this.entry[entry] + 1;
      if (callee === sample.hostDepth || sample.hostRole[callee] < Role.FirstBuiltin) continue;
      while (index >= 0 && !sample.isSameFunction(index, callee)) index--;
      if (index >= 0) this.endsRun[index--] = 1;
    }
  }

  /**
   * Nothing shows where the frames of a finalizer or an error's handler start, when it interrupted
   * Lua code or a builtin that made a tail call. It is taken to be the innermost function.
   */
  private markInterruption(sample: ResolvedSample): void {
    const { luaKind, luaDepth, hostRole, hostDepth } = sample;
    const entry = this.entry[this.entryCount - 1];
    const interrupted = this.entry[this.entryCount - 2];
    const showsOtherFunction =
      hostRole[entry] === Role.CallsC &&
      entry + 1 < hostDepth &&
      !sample.isSameFunction(luaDepth - 1, entry + 1);
    if (showsOtherFunction || hostRole[interrupted + 1] >= Role.FirstBuiltin) return;

    const isCalledByIt =
      luaKind[luaDepth - 1] === LuaFrameKind.Builtin && sample.luaId[luaDepth - 1] !== TRACEBACK;
    const before = luaDepth - (isCalledByIt ? 3 : 2);
    if (before < 0) return;
    if (hostRole[interrupted] !== Role.Interpreter && luaKind[before] !== LuaFrameKind.Builtin)
      return;
    this.endsRun[before] = 1;
    this.isFinalizer[this.entryCount - 1] = 0;
  }
}
