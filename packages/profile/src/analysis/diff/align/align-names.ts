// A Lua frame's name holds its file and its line, so an edit above it, or another folder, would make
// it vanish in one profile and appear in the other.
import { hasLuaFile } from '../../../model/frame-names';
import { compareText } from '../../../model/functions';
import { inputsOf } from '../../../model/inputs';
import { groupBy } from '../../../model/lists';
import { chosenInfo } from '../../../model/metrics';
import type { Frame, Profile } from '../../../model/profile';
import { reachedFrames } from '../../../model/reached-frames';
import { withoutVersion } from '../../../model/source-text';
import { NO_STACK } from '../../../model/stack-builder';
import { regroupSites } from '../../../transform/rename-files';
import { alignFile, type FileFrames, type PlacedFrame } from './align-file';
import { withFilesOf } from './prefixes';

/** By frame, the line of the function that runs a trace. Folded text tells it only by its stacks. */
function traceOwners({ frames, stacks: { parent, frame } }: Profile): Map<number, number> {
  const owners = new Map<number, number>();
  if (!frames.some(({ kind, functionLine }) => kind === 'trace' && functionLine === undefined))
    return owners;
  for (let stack = 0; stack < parent.length; stack++) {
    const trace = frames[frame[stack]];
    if (trace.kind !== 'trace' || parent[stack] === NO_STACK) continue;
    const { file, line } = frames[frame[parent[stack]]];
    if (file === trace.file && line !== undefined) owners.set(frame[stack], line);
  }
  return owners;
}

/** Only what rows reach counts, since a page holds no more, and must match as the terminal does. */
function filesOf(profile: Profile): FileFrames[] {
  const owners = traceOwners(profile);
  const { subject } = chosenInfo(profile);
  const placed = reachedFrames(profile).flatMap((index) => {
    const frame = profile.frames[index];
    if (!hasLuaFile(frame) || frame.line === undefined) return [];
    const isFunction = subject === 'function' && frame.kind === 'lua';
    const functionLine = frame.functionLine ?? (isFunction ? frame.line : owners.get(index));
    return { index, frame: frame as PlacedFrame['frame'], functionLine };
  });
  return Array.from(
    groupBy(placed, ({ frame }) => frame.file),
    ([file, frames]) => ({ file, text: profile.sources?.get(file), frames }),
  ).sort((a, b) => compareText(a.file, b.file));
}

/** `profile`, with the frames of some of its files aligned with the files of the same name in `theirs`. */
function aligned(profile: Profile, ours: FileFrames[], theirs: FileFrames[]): Profile {
  const versionsOf = groupBy(theirs, ({ file }) => withoutVersion(file));
  const frames: Frame[] = [...profile.frames];
  for (const each of ours) {
    const versions = versionsOf.get(withoutVersion(each.file));
    if (!versions) continue;
    alignFile(each, versions).forEach((frame, at) => (frames[each.frames[at].index] = frame));
  }
  return { ...profile, frames };
}

/** In a sum of several versions of a file, a function of the others counts with the first's. */
function withOneVersion(profile: Profile): Profile {
  const isOther = (file: string): boolean => withoutVersion(file) !== file;
  if (![...(profile.sources?.keys() ?? [])].some(isOther)) return profile;
  const files = groupBy(filesOf(profile), ({ file }) => isOther(file));
  return regroupSites(aligned(profile, files.get(true) ?? [], files.get(false) ?? []));
}

/** Folded text and pprof files have only names, and a name alone may not show that it is a builtin or a fiber. */
function withKindsOf(profile: Profile, other: Profile): Profile {
  const hasOnlyNames = (side: Profile): boolean =>
    inputsOf(side).some(({ format }) => format === 'folded' || format === 'pprof');
  if (!hasOnlyNames(profile) || hasOnlyNames(other)) return profile;
  const known = groupBy(other.frames, ({ name }) => name);
  const frames = profile.frames.map((frame) => {
    const namesakes = known.get(frame.name);
    const isMisread =
      namesakes && !hasLuaFile(frame) && namesakes.every(({ kind }) => kind !== frame.kind);
    return isMisread ? { ...frame, kind: namesakes[0].kind } : frame;
  });
  return { ...profile, frames };
}

/** Two profiles in which the same Lua code has the same names: those that `after` gives it. */
export function alignNames(before: Profile, after: Profile): { before: Profile; after: Profile } {
  const later = withOneVersion(withKindsOf(after, before));
  const earlier = withOneVersion(withFilesOf(withKindsOf(before, after), later));
  return { before: aligned(earlier, filesOf(earlier), filesOf(later)), after: later };
}
