import { hasLuaFile } from '../../model/frame-names';
import type { Profile } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';

/** For each row, its innermost Lua function or trace that has a place in a file, or -1. */
export function innermostLuaFrames({ frames, stacks, rows }: Profile): Int32Array {
  const innermost = new Int32Array(stacks.parent.length);
  stacks.parent.forEach((parent, stack) => {
    const frame = frames[stacks.frame[stack]];
    const outer = parent === NO_STACK ? -1 : innermost[parent];
    innermost[stack] =
      hasLuaFile(frame) && frame.functionLine !== undefined ? stacks.frame[stack] : outer;
  });
  return rows.stack.map((stack) => innermost[stack]);
}
