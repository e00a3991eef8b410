import type { Warning } from '@ljprof/base';
import { type Frame, type Profile, reachedFrames } from '@ljprof/profile';
import { LuaSource } from './lua-source';

/** A file that a chunk may have been loaded from. */
export interface SourceFile {
  /** Printable, for messages. */
  readonly path: string;
  /** The text, or why it cannot be had. */
  read(): string | { fault: string };
}

/** For each of some values of `Frame.file`, the files that it may be, likeliest first. */
export type SourceFinder = (files: readonly string[]) => ReadonlyMap<string, readonly SourceFile[]>;

/** Of the given frames, the Lua and trace frames of each chunk. */
function framesByChunk(profile: Profile, indices: Iterable<number>): Map<string, number[]> {
  const chunks = new Map<string, number[]>();
  for (const index of indices) {
    const { kind, file, functionLine } = profile.frames[index];
    if ((kind !== 'lua' && kind !== 'trace') || file === undefined) continue;
    if (functionLine === undefined) continue;
    const known = chunks.get(file);
    if (known) known.push(index);
    else chunks.set(file, [index]);
  }
  return chunks;
}

/** The parsed text if all the frames fit it, and otherwise why they do not. */
function fit(text: string | { fault: string }, frames: readonly Frame[]): LuaSource | string {
  if (typeof text !== 'string') return text.fault;
  const source = new LuaSource(text);
  for (const frame of frames) {
    const fault = source.faultWith(frame);
    if (fault !== undefined) return `it does not fit the dump: ${fault}`;
  }
  return source;
}

function firstThatFits(
  candidates: readonly SourceFile[],
  frames: readonly Frame[],
  warnings: Warning[],
): LuaSource | undefined {
  let firstFault: string | undefined;
  for (const candidate of candidates) {
    const source = fit(candidate.read(), frames);
    if (typeof source !== 'string') return source;
    firstFault ??= source;
  }
  if (firstFault === undefined) return undefined;
  const { path: source } = candidates[0];
  const message = `${firstFault}; the functions of ${frames[0].file} keep their plain names`;
  warnings.push({ code: 'source-mismatch', source, message });
  return undefined;
}

function nameFrom(source: LuaSource, frames: readonly Frame[]): Frame[] {
  // A line that lies in two functions stays one site, with one history, and is named by the inner.
  const outerFirst = frames.toSorted((a, b) => (a.functionLine ?? 0) - (b.functionLine ?? 0));
  const names = new Map(outerFirst.map((frame) => [frame.name, source.functionOf(frame)?.name]));
  return frames.map((frame) => ({
    ...frame,
    name: frame.kind === 'lua' ? `${names.get(frame.name)} (${frame.name})` : frame.name,
    functionEndLine: source.functionOf(frame)?.lastLine,
  }));
}

/** Names Lua functions and allocation sites from their source. A trace keeps its name. */
export function nameLuaFrames(profile: Profile, findSources: SourceFinder): Profile {
  const frames = [...profile.frames];
  const sources = new Map(profile.sources);
  const warnings = [...profile.warnings];
  const chunks = framesByChunk(profile, reachedFrames(profile));
  // A function whose only samples are in its traces has a frame that no row reaches.
  const withUnreached = framesByChunk(profile, frames.keys());
  const files = [...chunks]
    .filter(([, [first]]) => frames[first].source === undefined)
    .map(([file]) => file)
    .sort();
  const candidates = findSources(files);

  for (const file of [...chunks.keys()].sort()) {
    const recorded = (chunks.get(file) ?? []).map((index) => frames[index]);
    // What looks like a chunk's text may be only a name that lacks its `=`, so a misfit is no news.
    const source =
      recorded[0].source === undefined
        ? firstThatFits(candidates.get(file) ?? [], recorded, warnings)
        : fit(recorded[0].source, recorded);
    if (!(source instanceof LuaSource)) continue;
    sources.set(file, source.text);
    const indices = (withUnreached.get(file) ?? []).filter(
      (index) => !source.faultWith(frames[index]),
    );
    nameFrom(
      source,
      indices.map((index) => frames[index]),
    ).forEach((frame, at) => (frames[indices[at]] = frame));
  }

  if (files.length > 0 && files.every((file) => !candidates.get(file)?.length)) {
    const own = files.filter((file) => !file.startsWith('builtin/'));
    const example = own.find((file) => file.endsWith('.lua')) ?? own[0] ?? files[0];
    const message = `the source roots hold none of the dump's Lua files, such as ${example}`;
    warnings.push({ code: 'source-not-found', message });
  }
  return { ...profile, frames, sources, warnings };
}
