import {
  chosenInfo,
  type Frame,
  hasLuaFile,
  luaFrameName,
  type Profile,
  type ProfileKind,
  reachedFrames,
} from '@ljprof/profile';
import { MAX_SOURCE_BYTES, type SourceText, TOO_LARGE } from './find/source-root';
import { LuaSource } from './parse/lua-source';

/** The frames of one Lua file, or of one string that was loaded. */
export interface ChunkFrames {
  /** Their `Frame.file`. */
  readonly file: string;
  /** Into `Profile.frames`. A function whose only samples are in its traces has a frame that no row reaches. */
  readonly indices: number[];
  /** Those that rows reach and that have a line. A text must fit them all. */
  readonly recorded: Frame[];
  /** The text, if it was loaded from a string. */
  readonly source?: string;
  /** Whether they stay as they are: they have names from source, or are sites with too little to go by. */
  keepsNames: boolean;
}

/** The chunks that rows reach, by name. */
export function chunksOf(profile: Profile): ChunkFrames[] {
  const chunks = new Map<string, ChunkFrames>();
  const isOfSites = chosenInfo(profile).subject === 'site';
  const reached = new Set(reachedFrames(profile));
  profile.frames.forEach((frame, index) => {
    if (!hasLuaFile(frame)) return;
    const { file, source, line } = frame;
    let chunk = chunks.get(file);
    if (!chunk) {
      chunks.set(file, (chunk = { file, source, indices: [], recorded: [], keepsNames: false }));
    }
    chunk.indices.push(index);
    if (line === undefined) return;
    // Of a site, text gives only the line, which nearly any file fits.
    chunk.keepsNames ||= isOfSites && frame.functionLine === undefined;
    if (reached.has(index)) chunk.recorded.push(frame);
    chunk.keepsNames ||= frame.functionName !== undefined || frame.name !== luaFrameName(frame);
  });
  return [...chunks.values()]
    .filter(({ recorded }) => recorded.length > 0)
    .sort((a, b) => (a.file < b.file ? -1 : 1));
}

/** The parsed text if all of a chunk's frames fit it, and otherwise why it is not used. */
export function fit(text: SourceText, { recorded }: ChunkFrames): LuaSource | string {
  if (typeof text !== 'string') return text.fault;
  if (text.length > MAX_SOURCE_BYTES) return TOO_LARGE.fault;
  const source = new LuaSource(text);
  for (const frame of recorded) {
    const fault = source.faultWith(frame);
    if (fault !== undefined) return `it does not fit the dump: ${fault}`;
  }
  return source;
}

/** Names a chunk's functions and sites, in `frames`. A CPU trace keeps its name, under its function's. */
export function nameChunk(
  frames: Frame[],
  chunk: ChunkFrames,
  source: LuaSource,
  kind: ProfileKind,
): void {
  const isPlaced = ({ kind, line, functionLine }: Frame): boolean =>
    (kind === 'trace' ? functionLine : line) !== undefined;
  const indices = chunk.indices.filter(
    (index) => isPlaced(frames[index]) && !source.faultWith(frames[index]),
  );
  // A line that lies in two functions stays one site, with one history, and is named by the inner.
  const outerFirst = indices
    .map((index) => frames[index])
    .sort((a, b) => (a.functionLine ?? 0) - (b.functionLine ?? 0));
  const names = new Map(outerFirst.map((frame) => [frame.name, source.functionOf(frame)?.name]));
  for (const index of indices) {
    const frame = frames[index];
    const place = source.functionOf(frame);
    const placed = { ...frame, functionLine: place?.firstLine, functionEndLine: place?.lastLine };
    const named = { ...placed, functionName: names.get(frame.name) };
    frames[index] =
      frame.kind === 'trace' && kind === 'cpu' ? placed : { ...named, name: luaFrameName(named) };
  }
}
