import { groupsAbove, hasLuaFile, luaFrameName } from '../model/frame-names';
import { renameInJitFacts } from '../model/jit-facts';
import { pushTo } from '../model/lists';
import { chosenInfo } from '../model/metrics';
import type { Frame, Profile } from '../model/profile';
import { sortIntoVersions, versionName } from '../model/source-text';
import { NO_STACK } from '../model/stack-builder';
import { restack } from './restack/restack';

export function inFile(frame: Frame & { file: string }, file: string): Frame {
  const moved = { ...frame, file };
  // jit.p writes some functions as `init.lua:place`, with no line.
  const name =
    frame.line === undefined ? frame.name.replace(frame.file, () => file) : luaFrameName(moved);
  return { ...moved, name };
}

/** Puts each site under the groups that its frame now calls for. */
export function regroupSites(profile: Profile): Profile {
  if (chosenInfo(profile).subject !== 'site') return profile;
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

/** What a frame's file is to be called, and the text that the frame was recorded from. */
export interface FilePlacement {
  readonly file: string;
  readonly text?: string;
}

/** What is known of a file that has come apart into versions may be of any of them, and is dropped. */
function movedInputs({ frames, inputs }: Profile, moved: readonly Frame[]): Partial<Profile> {
  const names = new Map<string | undefined, string | undefined>();
  frames.forEach(({ file }, at) =>
    names.set(
      file,
      !names.has(file) || names.get(file) === moved[at].file ? moved[at].file : undefined,
    ),
  );
  return inputs ? { inputs: renameInJitFacts(inputs, (file) => names.get(file)) } : {};
}

/**
 * A profile with its Lua frames in the files that `place` gives. The texts that come to share a name
 * are joined if they are of one version. Otherwise each version gets a name, in the order of `texts`.
 */
export function placeFrames(
  profile: Profile,
  texts: readonly Required<FilePlacement>[],
  place: (frame: Frame & { file: string }, index: number) => FilePlacement,
): Profile {
  const textsByFile = new Map<string, string[]>();
  for (const { file, text } of texts) pushTo(textsByFile, file, text);
  const sources = new Map<string, string>();
  const versionOf = new Map<string, Map<string | undefined, number>>();
  const warnings = [...profile.warnings];
  for (const [file, all] of textsByFile) {
    const versions = sortIntoVersions(all);
    versions.forEach(({ text }, index) => sources.set(versionName(file, index), text));
    if (versions.length === 1) continue;
    versionOf.set(
      file,
      new Map(versions.flatMap(({ parts }, index) => parts.map((text) => [text, index] as const))),
    );
    const others = versions.slice(1).map((_, index) => versionName(file, index + 1));
    const message = `${file} has ${versions.length} versions; what differs from the first stands under ${others.join(', ')}`;
    if (!warnings.some((known) => known.message === message))
      warnings.push({ code: 'versions', message });
  }
  const frames = profile.frames.map((frame, index) => {
    if (!hasLuaFile(frame)) return frame;
    const { file, text } = place(frame, index);
    const version = versionOf.get(file)?.get(text) ?? 0;
    if (version === 0) return file === frame.file ? frame : inFile(frame, file);
    // The source roots hold one version at most, and must not join this one to the first.
    return inFile({ ...frame, sourcePath: undefined }, versionName(file, version));
  });
  const placed = { ...profile, ...(sources.size > 0 && { sources }), warnings };
  const isMoved = frames.some((frame, index) => frame !== profile.frames[index]);
  return isMoved ? regroupSites({ ...placed, frames, ...movedInputs(profile, frames) }) : placed;
}

/** A profile whose Lua files have the names that `rename` gives. Files may come to share one. */
export function renameFiles(profile: Profile, rename: (file: string) => string): Profile {
  const { frames, sources } = profile;
  if (frames.every((frame) => !hasLuaFile(frame) || rename(frame.file) === frame.file))
    return profile;
  const texts = Array.from(sources ?? [], ([file, text]) => ({ file: rename(file), text }));
  return placeFrames(profile, texts, ({ file }) => ({
    file: rename(file),
    text: sources?.get(file),
  }));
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

/** For the chunks that are one file of the source roots, that file's path. */
export function commonPaths(frames: readonly Frame[]): Map<string, string> {
  const paths = new Map<string, string>();
  for (const [path, files] of spellingsOf(frames)) {
    if (files.size > 1) for (const file of files) paths.set(file, path);
  }
  return paths;
}

/** The chunks that are one file of the source roots take that file's path as their name. */
export function unifyFiles(profile: Profile): Profile {
  const paths = commonPaths(profile.frames);
  return paths.size === 0 ? profile : renameFiles(profile, (file) => paths.get(file) ?? file);
}
