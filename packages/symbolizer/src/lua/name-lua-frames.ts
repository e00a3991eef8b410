import { blankLua, type Warning } from '@ljprof/base';
import { type Frame, type Profile, unifyFiles } from '@ljprof/profile';
import { prefixStripper } from '../strip-prefixes';
import { type ChunkFrames, chunksOf, fit, nameChunk } from './chunks';
import { type FileChoice, chooseFiles } from './find/choose-files';
import { FileFinder } from './find/file-finder';
import { type SourceRoot, TOO_LARGE } from './find/source-root';
import type { LuaSource } from './parse/lua-source';
import { isExcerptOf } from './share/excerpt';
import { sourceWarnings, unusedTextWarning } from './source-warnings';

/** A profile whose chunks are being named. */
class Draft {
  readonly frames: Frame[];
  readonly warnings: Warning[];
  /** Those of files. The chunks that were loaded from strings need no finding, and are named at once. */
  readonly files: ChunkFrames[] = [];
  private readonly sources: Map<string, string>;

  constructor(private readonly profile: Profile) {
    this.frames = [...profile.frames];
    this.warnings = [...profile.warnings];
    this.sources = new Map(profile.sources);
    for (const chunk of chunksOf(profile)) {
      if (chunk.source === undefined) this.files.push(chunk);
      else if (!chunk.keepsNames) this.nameString(chunk, chunk.source);
    }
  }

  name(chunk: ChunkFrames, source: LuaSource): void {
    this.sources.set(chunk.file, source.text);
    nameChunk(this.frames, chunk, source, this.profile.kind);
  }

  /** A recording has only an excerpt of a file, which gives way to the whole of the same version. */
  complete({ file }: ChunkFrames, { text, blanked = '' }: LuaSource): void {
    const recorded = this.sources.get(file);
    if (recorded !== undefined && isExcerptOf(blankLua(recorded) ?? recorded, blanked))
      this.sources.set(file, text);
  }

  finish(): Profile {
    const { profile, frames, sources, warnings } = this;
    return { ...profile, frames, sources, warnings };
  }

  private nameString(chunk: ChunkFrames, text: string): void {
    const source = fit(text, chunk);
    // What looks like a chunk's text may be only a name that lacks its `=`, so a misfit is no news.
    if (typeof source !== 'string') this.name(chunk, source);
    else if (source === TOO_LARGE.fault) {
      this.warnings.push(unusedTextWarning(chunk.file, `the source is not used: ${source}`));
    }
  }
}

/**
 * Names Lua functions and allocation sites from texts that are known to be their chunks', by
 * `Frame.file`. `origin` is what a warning calls the place that the texts came from.
 */
export function nameFromTexts(
  profile: Profile,
  texts: ReadonlyMap<string, string>,
  origin?: string,
): Profile {
  const draft = new Draft(profile);
  for (const chunk of draft.files) {
    const text = texts.get(chunk.file);
    if (text === undefined || chunk.keepsNames) continue;
    const source = fit(text, chunk);
    if (typeof source !== 'string') draft.name(chunk, source);
    else
      draft.warnings.push(
        unusedTextWarning(chunk.file, `the source is not used: ${source}`, origin),
      );
  }
  return draft.finish();
}

/** A file that has changed is still its chunk's, unless another chunk fits it and this one does not. */
function tracedChoices(choices: readonly FileChoice[]): FileChoice[] {
  const fits = ({ file }: FileChoice): boolean => typeof file?.source === 'object';
  const taken = new Set(choices.filter(fits).map(({ file }) => file?.sourcePath));
  return choices.filter((each) => each.file && (fits(each) || !taken.has(each.file.sourcePath)));
}

/**
 * Names Lua functions and allocation sites from the files that their chunks can be traced to. The
 * `prefixes` help to trace them, and are left on.
 */
export function nameFromRoots(
  profile: Profile,
  roots: readonly SourceRoot[],
  prefixes: readonly string[] = [],
): Profile {
  const draft = new Draft(profile);
  const finder = new FileFinder(roots, prefixStripper(prefixes));
  const choices = chooseFiles(draft.files, finder.find(draft.files.map(({ file }) => file)));
  for (const { chunk, file } of tracedChoices(choices)) {
    for (const index of chunk.indices) {
      draft.frames[index] = { ...draft.frames[index], sourcePath: file?.sourcePath };
    }
    if (typeof file?.source !== 'object') continue;
    if (chunk.keepsNames) draft.complete(chunk, file.source);
    else draft.name(chunk, file.source);
  }
  // Where some names came with the input, the roots need not hold anything.
  const unnamed = choices.filter(({ chunk }) => !chunk.keepsNames);
  const isAnyNamed = unnamed.length < choices.length;
  for (const warning of sourceWarnings(unnamed, () => finder.hasCheckout)) {
    if (!isAnyNamed || warning.code !== 'source-not-found') draft.warnings.push(warning);
  }
  return unifyFiles(draft.finish());
}
