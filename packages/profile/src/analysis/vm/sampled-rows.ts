import { hasLuaFile } from '../../model/frame-names';
import type { LuaLine } from '../../model/jit-facts';
import type { Frame, Profile } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';
import { isTarantoolLua } from '../groups/modules';

/** A frame of a stack, with the line that it runs or calls from. */
export interface Step {
  readonly frame: Frame;
  readonly line: number;
}

/** A row's stack, innermost first. */
export function* stepsOf({ frames, stacks, rows }: Profile, row: number): Iterable<Step> {
  for (let stack = rows.stack[row]; stack !== NO_STACK; stack = stacks.parent[stack])
    yield { frame: frames[stacks.frame[stack]], line: stacks.line?.[stack] ?? 0 };
}

/** Whether it runs the program's own Lua, and not Tarantool's. */
export function isProgram({ frame }: Step): boolean {
  return hasLuaFile(frame) && !isTarantoolLua(frame);
}

export function innermostLua(profile: Profile, row: number): Step | undefined {
  for (const step of stepsOf(profile, row)) if (hasLuaFile(step.frame)) return step;
  return undefined;
}

export function locationOf({ frame, line }: Step): LuaLine {
  return { file: frame.file ?? '', functionLine: frame.functionLine ?? 0, line };
}

/** Only there does a sample in the collector or the compiler have its Lua stack. */
export function isFromAgent({ inputs }: Profile): boolean {
  return inputs?.every(({ engine }) => engine === 'sampler' || engine === 'jit.profile') ?? false;
}
