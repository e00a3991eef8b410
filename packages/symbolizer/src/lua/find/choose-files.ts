// Which of its candidates a chunk is. A wrong file gives confident wrong names, and many projects
// have an init.lua, so one that shares only its name with the chunk needs other evidence.
import { type ChunkFrames, fit } from '../chunks';
import type { LuaSource } from '../parse/lua-source';
import type { CandidateFile } from './file-finder';

/** A candidate, held against a chunk's frames. */
export interface Trial extends CandidateFile {
  /** The parsed text, or why it is not used. */
  readonly source: LuaSource | string;
}

export interface FileChoice {
  readonly chunk: ChunkFrames;
  /** The chunk's file, which may have changed since it was recorded. */
  file?: Trial;
  /** Those that fit, of the files that are not known to be the chunk's. */
  readonly possible: Trial[];
}

/** In real code, a function starts on about one line in fifteen. */
const CONVINCING_FUNCTIONS = 3;

const fits = ({ source }: Trial): boolean => typeof source !== 'string';

/** Of the functions that a text must have in their places to fit. */
function functionCount({ recorded }: ChunkFrames): number {
  return new Set(recorded.map(({ functionLine }) => functionLine).filter(Boolean)).size;
}

function tryFile(candidate: CandidateFile, chunk: ChunkFrames): Trial {
  return { ...candidate, source: fit(candidate.root.read(candidate.path), chunk) };
}

/** The first sure candidate that fits, or else the first. */
function chooseByPath(chunk: ChunkFrames, candidates: readonly CandidateFile[]): Trial | undefined {
  let first: Trial | undefined;
  for (const candidate of candidates.filter(({ isSure }) => isSure)) {
    const trial = tryFile(candidate, chunk);
    if (fits(trial)) return trial;
    first ??= trial;
  }
  return first;
}

/** jit.p writes a file's name alone, and no function's first line. Then only a rival casts doubt. */
function hasOnlyNameAndLines({ file, recorded }: ChunkFrames): boolean {
  return !file.includes('/') && recorded.every(({ functionLine }) => functionLine === undefined);
}

export function chooseFiles(
  chunks: readonly ChunkFrames[],
  candidates: ReadonlyMap<string, readonly CandidateFile[]>,
): FileChoice[] {
  const sameFolders = new Set<string>();
  /** For each pair of folders, the functions that are in place, unless a file there does not fit. */
  const functionsInPlace = new Map<string, number>();
  const unsure = new Map<FileChoice, Trial[]>();

  const choices = chunks.map((chunk) => {
    const own = candidates.get(chunk.file) ?? [];
    const isVague = hasOnlyNameAndLines(chunk) && own.length > 1;
    const choice: FileChoice = {
      chunk,
      file: isVague ? undefined : chooseByPath(chunk, own),
      possible: [],
    };
    if (choice.file && fits(choice.file)) {
      for (const pair of choice.file.folderPairs) sameFolders.add(pair);
      return choice;
    }
    const trials = own
      .filter(({ isSure }) => isVague || !isSure)
      .map((each) => tryFile(each, chunk));
    for (const trial of trials) {
      const [pair] = trial.folderPairs;
      const count = fits(trial) ? functionCount(chunk) : -Infinity;
      functionsInPlace.set(pair, (functionsInPlace.get(pair) ?? 0) + count);
    }
    unsure.set(choice, trials);
    return choice;
  });

  for (const [choice, trials] of unsure) {
    const { chunk } = choice;
    const fitting = trials.filter(fits);
    const isConvincing = ({ folderPairs: [pair] }: Trial): boolean =>
      Math.max(functionCount(chunk), functionsInPlace.get(pair) ?? 0) >= CONVINCING_FUNCTIONS;
    const beside = (trial: Trial): boolean => sameFolders.has(trial.folderPairs[0]);
    choice.file = hasOnlyNameAndLines(chunk)
      ? (choice.file ??
        (fitting.length === 1 || trials.length === 1 ? (fitting[0] ?? trials[0]) : undefined))
      : (fitting.find(beside) ?? fitting.find(isConvincing) ?? choice.file ?? trials.find(beside));
    if (!choice.file) choice.possible.push(...fitting);
  }
  return choices;
}
