import { NO_STACK, type Profile, restack } from '@ljprof/profile';

/**
 * Other tools keep a line on the frame, and not on the sample. So each row's innermost Lua frame
 * becomes one of the same function, at the line that was running.
 */
export function withRunningLines(profile: Profile): Profile {
  const { line, stack } = profile.rows;
  if (!line) return profile;
  const { parent, frame } = profile.stacks;
  const frames = [...profile.frames];
  const frameAtLine = new Map<string, number>();

  const restacked = restack(profile, {
    place(row, make) {
      let lua = line[row] > 0 ? stack[row] : NO_STACK;
      while (lua !== NO_STACK && frames[frame[lua]].kind !== 'lua') lua = parent[lua];
      if (lua === NO_STACK) return make.copy(stack[row]);
      const key = `${frame[lua]} ${line[row]}`;
      const index =
        frameAtLine.get(key) ?? frames.push({ ...frames[frame[lua]], line: line[row] }) - 1;
      frameAtLine.set(key, index);
      return make.copy(stack[row], make.child(make.copy(parent[lua]), index), lua);
    },
  });
  return { ...restacked, frames };
}
