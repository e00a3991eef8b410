import { BUILTIN_FRAME, C_FRAME } from '../shared/samples';
import { GrowingColumn } from './column';
import { BuiltinTrait, isEntry, Role } from './roles';
import { Sample } from './sample';

const endsRun = GrowingColumn.make<bool>();
/** Whether the innermost entry runs an error's handler. */
let endsInHandler = false;

/**
 * A sample's entries, which are the interpreter's host frames, and its runs, which are the parts of
 * its Lua stack that one entry each must have run. Both are listed outermost first.
 */
export class Runs {
  static entryCount: i32 = 0;
  /** Indices into the host stack. */
  static readonly entry: GrowingColumn<i32> = GrowingColumn.make<i32>();
  /** Whether each entry runs a finalizer that may have no run of its own. */
  static readonly isFinalizer: GrowingColumn<bool> = GrowingColumn.make<bool>();

  static runCount: i32 = 0;
  /** The index in the Lua stack of each run's innermost frame. */
  static readonly last: GrowingColumn<i32> = GrowingColumn.make<i32>();

  /** The index in the Lua stack of a run's outermost frame. */
  static first(run: i32): i32 {
    return run === 0 ? 0 : Runs.last[run - 1] + 1;
  }

  static endsInC(run: i32): bool {
    return Sample.kind(Runs.last[run]) === C_FRAME;
  }

  static load(): void {
    findEntries();
    const depth = Sample.luaDepth;
    Runs.last.makeRoom(depth);
    endsRun.makeRoom(depth);
    for (let index = 0; index < depth; index++) {
      endsRun[index] =
        Sample.kind(index) === C_FRAME || Sample.isBuiltinWith(index, BuiltinTrait.CallsBack);
    }
    markRunningBuiltins();
    if (Runs.entryCount > 1 && (endsInHandler || Runs.isFinalizer[Runs.entryCount - 1]))
      markInterruption();

    Runs.runCount = 0;
    for (let index = 0; index < depth; index++) {
      if (endsRun[index] || index === depth - 1) Runs.last[Runs.runCount++] = index;
    }
  }
}

function findEntries(): void {
  Runs.entry.makeRoom(Sample.hostDepth);
  Runs.isFinalizer.makeRoom(Sample.hostDepth);
  Runs.entryCount = 0;
  endsInHandler = false;
  let caller: i32 = Role.None;
  for (let index = 0; index < Sample.hostDepth; index++) {
    const role = Sample.role(index);
    if (role === Role.CallsFinalizer || role === Role.CallsHandler) caller = role;
    if (!isEntry(role)) continue;
    Runs.entry[Runs.entryCount] = index;
    Runs.isFinalizer[Runs.entryCount++] = caller === Role.CallsFinalizer;
    endsInHandler = caller === Role.CallsHandler;
    caller = Role.None;
  }
}

/** Any builtin that is on the host stack ends a run: it ran a finalizer or an FFI callback. */
function markRunningBuiltins(): void {
  let index = Sample.luaDepth - 1;
  for (let entry = Runs.entryCount - 1; entry >= 0 && index >= 0; entry--) {
    const callee = Runs.entry[entry] + 1;
    if (callee === Sample.hostDepth || Sample.role(callee) < Role.FirstBuiltin) continue;
    while (index >= 0 && !Sample.isSameFunction(index, callee)) index--;
    if (index >= 0) endsRun[index--] = true;
  }
}

/**
 * Nothing shows where the frames of a finalizer or an error's handler start, when it interrupted
 * Lua code or a builtin that made a tail call. It is taken to be the innermost function.
 */
function markInterruption(): void {
  const innermost = Sample.luaDepth - 1;
  const entry = Runs.entry[Runs.entryCount - 1];
  const interrupted = Runs.entry[Runs.entryCount - 2];
  const showsOtherFunction =
    Sample.role(entry) === Role.CallsC &&
    entry + 1 < Sample.hostDepth &&
    !Sample.isSameFunction(innermost, entry + 1);
  if (showsOtherFunction || Sample.role(interrupted + 1) >= Role.FirstBuiltin) return;

  const isCalledByIt =
    Sample.kind(innermost) === BUILTIN_FRAME &&
    !Sample.isBuiltinWith(innermost, BuiltinTrait.IsTraceback);
  const before = innermost - (isCalledByIt ? 2 : 1);
  if (before < 0) return;
  if (Sample.role(interrupted) !== Role.Interpreter && Sample.kind(before) !== BUILTIN_FRAME)
    return;
  endsRun[before] = true;
  Runs.isFinalizer[Runs.entryCount - 1] = false;
}
