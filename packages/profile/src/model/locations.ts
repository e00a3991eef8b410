import { luaFrameName } from './frame-names';
import type { Profile } from './profile';
import type { StackFrame } from './provenance';
import { NO_STACK } from './stack-builder';

/** The stacks that lead to one, outermost first. */
export function pathTo({ stacks }: Pick<Profile, 'stacks'>, stack: number): number[] {
  const path: number[] = [];
  for (let at = stack; at !== NO_STACK; at = stacks.parent[at]) path.push(at);
  return path.reverse();
}

/** A stack's frames, outermost first, each Lua function with the line that it runs. */
export function locationsOf(
  profile: Pick<Profile, 'stacks' | 'frames'>,
  stack: number,
): StackFrame[] {
  const { stacks, frames } = profile;
  return pathTo(profile, stack).map((at) => {
    const frame = frames[stacks.frame[at]];
    const { kind, name, file } = frame;
    const line = stacks.line?.[at];
    if (kind !== 'lua' || file === undefined) return { kind, name };
    return line
      ? { kind, name: luaFrameName({ ...frame, line }), file, line }
      : { kind, name, file };
  });
}
