import { luaFrameName } from '../../../model/frame-names';
import { groupBy } from '../../../model/lists';
import type { Frame } from '../../../model/profile';
import { agree, codeOf } from '../../../model/source-text';
import { inFile } from '../../../transform/rename-files';
import { type AlignedFunction, matchFunctions } from './match-functions';
import { matchLines } from './match-lines';

/** A Lua frame that has a line. */
export interface PlacedFrame {
  /** Into `Profile.frames`. */
  readonly index: number;
  readonly frame: Frame & { readonly file: string; readonly line: number };
  /** The first line of its function, if that is known. */
  readonly functionLine?: number;
}

/** What one profile has of one Lua file. */
export interface FileFrames {
  readonly file: string;
  readonly text?: string;
  readonly frames: readonly PlacedFrame[];
}

function functionsIn(
  { frames }: FileFrames,
  code?: string[],
): Map<number | undefined, AlignedFunction> {
  const functions = [...groupBy(frames, ({ functionLine }) => functionLine)].flatMap(
    ([line, members]) => {
      if (line === undefined) return [];
      const name = members.find(({ frame }) => frame.functionName)?.frame.functionName;
      const last = members.find(({ frame }) => frame.functionEndLine)?.frame.functionEndLine;
      return { line, name, code: last === undefined ? undefined : code?.slice(line, last + 1) };
    },
  );
  return new Map(functions.sort((a, b) => a.line - b.line).map((each) => [each.line, each]));
}

/** A line of their version of the file, and the function that holds it, if that is known. */
interface MatchedLine {
  readonly line: number;
  readonly within?: AlignedFunction;
}

/** Says where each of our frames is in their version of the file, if it is still there. */
function locator(
  ours: FileFrames,
  theirs: FileFrames,
  ourCode?: string[],
  theirCode?: string[],
): (placed: PlacedFrame) => MatchedLine | undefined {
  const texts = !ourCode || !theirCode ? 'unknown' : agree(ourCode, theirCode) ? 'agree' : 'differ';
  const functions = functionsIn(ours, ourCode);
  const theirFunctions = [...functionsIn(theirs, theirCode).values()];
  const partners = matchFunctions([...functions.values()], theirFunctions, texts);
  const hasMoved = texts === 'differ' || [...partners].some(([a, b]) => a.line !== b.line);
  const diffs = new Map<readonly string[], Map<number, number>>();
  const lineIn = (
    from: readonly string[],
    to: readonly string[],
    at: number,
  ): number | undefined => {
    if (!diffs.has(from)) diffs.set(from, matchLines(from, to));
    return diffs.get(from)?.get(at);
  };

  return ({ frame: { line }, functionLine }) => {
    const from = functions.get(functionLine);
    const within = from && partners.get(from);
    if (!hasMoved) return { line, within };
    if (!from) {
      const moved = ourCode && theirCode ? lineIn(ourCode, theirCode, line) : line;
      return moved === undefined ? undefined : { line: moved };
    }
    if (!within) return undefined;
    const offset = line - from.line;
    const moved =
      offset > 0 && from.code && within.code ? lineIn(from.code, within.code, offset) : offset;
    return moved === undefined ? undefined : { line: within.line + moved, within };
  };
}

function movedTo(frame: Frame, file: string, { line, within }: MatchedLine): Frame {
  const moved = {
    ...frame,
    file,
    line,
    ...(within && {
      functionName: frame.functionName && (within.name ?? frame.functionName),
      functionLine: within.line,
      functionEndLine: within.code && within.line + within.code.length - 1,
    }),
  };
  return { ...moved, name: luaFrameName(moved) };
}

/** For each of our frames, what it is in their version of the file, or nothing if they lack its code. */
function counterparts(ours: FileFrames, theirs: FileFrames): (Frame | undefined)[] {
  const isOneText = ours.text !== undefined && ours.text === theirs.text;
  const [ourCode, theirCode] = [ours, theirs].map(({ text }) =>
    text === undefined || isOneText ? undefined : codeOf(text),
  );
  const locate = isOneText ? undefined : locator(ours, theirs, ourCode, theirCode);
  const atLine = groupBy(
    theirs.frames.map(({ frame }) => frame),
    ({ line }) => line,
  );
  return ours.frames.map((placed) => {
    const { frame } = placed;
    const place: MatchedLine | undefined = locate ? locate(placed) : { line: frame.line };
    if (!place) return undefined;
    const there = atLine.get(place.line)?.filter(({ kind }) => kind === frame.kind);
    const same =
      there?.find(({ functionName }) => functionName === frame.functionName) ??
      there?.find(({ functionName }) => place.within || !functionName || !frame.functionName);
    const hasCode = isOneText || (place.within && theirCode?.[place.line] !== '');
    return same ?? (hasCode ? movedTo(frame, theirs.file, place) : undefined);
  });
}

/**
 * What each of our frames becomes, to be counted with the first of their `versions` that has its
 * code. If none has, it keeps its own text, as its `source`, and gets a name that they do not use.
 */
export function alignFile(ours: FileFrames, versions: readonly FileFrames[]): Frame[] {
  const all = versions.map((theirs) => counterparts(ours, theirs));
  const found = ours.frames.map((_, at) => all.find((frames) => frames[at])?.[at]);
  const names = new Set([
    ...versions.flatMap(({ frames }) => frames.map(({ frame }) => frame.name)),
    ...found.map((frame) => frame?.name),
  ]);
  return ours.frames.map(({ frame }, at) => {
    if (found[at]) return found[at];
    const gone = { ...frame, source: ours.text ?? frame.source ?? '' };
    return names.has(gone.name) ? inFile(gone, `${frame.file}#old`) : gone;
  });
}
