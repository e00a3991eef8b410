// What of the user's Lua goes into a file, which may be passed on. docs/sharing.md says it for users.
import { blankLua } from '@ljprof/base';
import { type Frame, hasLuaFile, lineTotals, type Profile, reachedFrames } from '@ljprof/profile';
import { MAX_SOURCE_BYTES } from '../find/source-root';
import { LuaSource } from '../parse/lua-source';
import { excerpt, type LineRange } from './excerpt';

type FrameLines = Pick<Frame, 'line' | 'functionLine'>;

/** For each Lua file, where the frames are, and the lines that were running at its top level. */
export function placesByFile(profile: Profile, frames: Iterable<Frame>): Map<string, FrameLines[]> {
  const places = new Map<string, FrameLines[]>();
  const add = (file: string, place: FrameLines): unknown =>
    places.get(file)?.push(place) ?? places.set(file, [place]);
  for (const frame of frames) if (hasLuaFile(frame)) add(frame.file, frame);
  if (!profile.stacks.line) return places;
  for (const { frame, line } of lineTotals(profile))
    if (frame.functionLine === 0) add(frame.file, { line, functionLine: 0 });
  return places;
}

/** The functions that hold these places, and of the top level only the lines themselves. */
export function touchedLines(source: LuaSource, places: readonly FrameLines[]): LineRange[] {
  return places.flatMap((place): LineRange | [] => {
    const found = source.functionOf(place);
    const { line = 0 } = place;
    if (!found) return [];
    return found.firstLine === 0
      ? { first: line, last: line }
      : { first: found.firstLine, last: found.lastLine };
  });
}

function sharedText(text: string, places: readonly FrameLines[]): string | undefined {
  if (text.length > MAX_SOURCE_BYTES) return undefined;
  const source = new LuaSource(text);
  if (source.blanked === undefined) return undefined;
  return excerpt(source.blanked, touchedLines(source, places));
}

/**
 * Gives the text of one of a profile's files, blanked and cut down to what `frames` touch. A file that
 * they do not touch, or that does not parse, has none.
 */
export function sourceSharer(
  profile: Profile,
  frames: Iterable<Frame> = profile.frames,
): (file: string, text: string) => string | undefined {
  const placesOfFile = placesByFile(profile, frames);
  return (file, text) => {
    const places = placesOfFile.get(file);
    return places && sharedText(text, places);
  };
}

function sharedSources(
  profile: Profile,
  sources: ReadonlyMap<string, string>,
): Map<string, string> {
  const reached = reachedFrames(profile).map((index) => profile.frames[index]);
  const share = sourceSharer(profile, reached);
  const shared = new Map<string, string>();
  for (const [file, whole] of sources) {
    const text = share(file, whole);
    if (text !== undefined) shared.set(file, text);
  }
  return shared;
}

/** A profile with no string literal or comment in its Lua, and of its files only what its rows touch. */
export function withoutSecrets(profile: Profile): Profile {
  const blanked = new Map<string, string>();
  const blank = (frame: Frame): Frame => {
    const { source } = frame;
    if (source === undefined) return frame;
    const text = blanked.get(source) ?? blankLua(source) ?? '';
    blanked.set(source, text);
    return text === source ? frame : { ...frame, source: text };
  };
  const { frames, sources } = profile;
  const blankFrames = frames.map(blank);
  return {
    ...profile,
    // What was worked out for a list of frames is remembered with it.
    frames: blankFrames.every((frame, index) => frame === frames[index]) ? frames : blankFrames,
    ...(sources && { sources: sharedSources(profile, sources) }),
  };
}
