// The frames that stand for no function of the program.
import type { Frame } from './profile';

const vm = (name: string): Frame => ({ kind: 'vm', name });

/** What the VM allocates outside any function. */
export const INTERNAL_FRAME = vm('[internal]');

/** Stands for a sample that has no frames at all. */
export const UNKNOWN_FRAME = vm('[unknown]');

/** The root of the samples that were taken in a trace, whose callers sysprof does not record. */
export const CALLERS_UNKNOWN_FRAME = vm('[callers unknown]');

/** The frames outside this one are estimated, and those inside it were recorded. */
export const ESTIMATED_CALLERS_FRAME = vm('[estimated callers]');

/** Machine code that the compiler made, which has no symbol. */
export const JIT_CODE_FRAME = vm('[jit code]');

/** Time that the process spent while no Lua code ran. */
export const OUTSIDE_LUA_FRAME = vm('[outside Lua]');

/** Under a wait that was seen from inside the process: the part of its time in which the fiber may have run. */
export const OR_RUNNING_FRAME = vm('[or running]');

/** The name of the frame that stands for a stack with no Lua in it, when only Lua is shown. */
export const NO_LUA_FRAMES = '[no Lua frames]';

/** The frames inside this one are a finalizer's, which the collector called. */
export const FINALIZER_FRAME = vm('[finalizer]');

export function isFrame({ kind, name }: Frame, known: Frame): boolean {
  return kind === known.kind && name === known.name;
}
