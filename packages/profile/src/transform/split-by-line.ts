import { hasLuaFile, luaFrameName } from '../model/frame-names';
import { chosenInfo } from '../model/metrics';
import type { Profile } from '../model/profile';
import { restack } from './restack/restack';

const NO_LINES = {
  code: 'no-match',
  message:
    'this profile has no lines, so its frames stand for whole functions; `ljprof record` records lines',
};

/** A profile in which each Lua frame whose line is known stands for that line: `copy (procedures.lua:19)`. */
export function splitByLine(profile: Profile): Profile {
  const { frames, stacks, rows, warnings } = profile;
  const lines = stacks.line;
  if (!lines) {
    const isVain = chosenInfo(profile).subject === 'function' && rows.stack.length > 0;
    return isVain ? { ...profile, warnings: [...warnings, NO_LINES] } : profile;
  }
  return restack(profile, {
    extend(caller, stack, make) {
      const [frame, line] = [frames[stacks.frame[stack]], lines[stack]];
      if (line === 0 || !hasLuaFile(frame)) return make.keep(caller, stack);
      const name = luaFrameName({ ...frame, line });
      return make.keep(caller, stack, make.frame({ ...frame, line, name }));
    },
  });
}
