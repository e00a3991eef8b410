import { groupsAbove, hasLuaFile, luaFrameName } from '../model/frame-names';
import type { Frame, Profile } from '../model/profile';
import { NO_STACK } from '../model/stack-builder';
import { restack } from './restack/restack';

function inFile(frame: Frame & { file: string }, file: string): Frame {
  const moved = { ...frame, file };
  // jit.p writes some functions as `init.lua:place`, with no line.
  const name =
    frame.line === undefined ? frame.name.replace(frame.file, () => file) : luaFrameName(moved);
  return { ...moved, name };
}

/** Puts each site of a memory profile under the groups that its frame now calls for. */
export function regroupSites(profile: Profile): Profile {
  if (profile.kind !== 'memory') return profile;
  const { frames, stacks } = profile;
  const isGroup = (stack: number): boolean =>
    stack !== NO_STACK && frames[stacks.frame[stack]].kind === 'group';
  const groups = new Map<string, number>();
  frames.forEach(({ kind, name }, index) => kind === 'group' && groups.set(name, index));
  return restack(profile, {
    place(row, make) {
      const stack = profile.rows.stack[row];
      if (isGroup(stack) || !isGroup(stacks.parent[stack])) return make.copy(stack);
      let group = NO_STACK;
      for (const name of groupsAbove(frames[stacks.frame[stack]])) {
        group = make.child(group, groups.get(name) ?? make.frame({ kind: 'group', name }));
      }
      return make.child(group, stacks.frame[stack]);
    },
  });
}

/** A profile whose Lua files have the names that `rename` gives. Files may come to share one. */
export function renameFiles(profile: Profile, rename: (file: string) => string): Profile {
  const renamed = (frame: Frame): Frame => {
    if (!hasLuaFile(frame)) return frame;
    const file = rename(frame.file);
    return file === frame.file ? frame : inFile(frame, file);
  };
  if (profile.frames.every((frame) => renamed(frame) === frame)) return profile;
  const frames = profile.frames.map(renamed);
  const sources =
    profile.sources && new Map(Array.from(profile.sources, ([file, text]) => [rename(file), text]));
  return regroupSites({ ...profile, frames, ...(sources && { sources }) });
}

/** For each file of the source roots that some frames were traced to, the names that they give it. */
export function spellingsOf(frames: readonly Frame[]): Map<string, Set<string>> {
  const spellings = new Map<string, Set<string>>();
  for (const { sourcePath, file } of frames) {
    if (sourcePath === undefined || file === undefined) continue;
    spellings.set(sourcePath, (spellings.get(sourcePath) ?? new Set<string>()).add(file));
  }
  return spellings;
}

/** The chunks that are one file of the source roots take that file's path as their name. */
export function unifyFiles(profile: Profile): Profile {
  const paths = new Map<string, string>();
  for (const [path, files] of spellingsOf(profile.frames)) {
    if (files.size > 1) for (const file of files) paths.set(file, path);
  }
  return paths.size === 0 ? profile : renameFiles(profile, (file) => paths.get(file) ?? file);
}
