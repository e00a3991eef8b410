// The same files under different folders, as in /srv/releases/41 and /srv/releases/42.
import { hasLuaFile } from '../../../model/frame-names';
import { compareText } from '../../../model/functions';
import { groupBy } from '../../../model/lists';
import type { Profile } from '../../../model/profile';
import { reachedFrames } from '../../../model/reached-frames';
import { codeOf, withoutVersion } from '../../../model/source-text';
import { renameFiles, spellingsOf } from '../../../transform/rename-files';
import { countShared, wordsOf } from './likeness';

/** Of the files that share a name, only so many are paired, unless they share their folder's name too. */
const MOST_NAMESAKES = 16;

type Prefixes = [ours: string, theirs: string];

function filesOf(profile: Profile): Set<string> {
  const frames = reachedFrames(profile).map((index) => profile.frames[index]);
  return new Set(
    frames.flatMap((frame) =>
      hasLuaFile(frame) && frame.source === undefined ? withoutVersion(frame.file) : [],
    ),
  );
}

/** The files of each side that the other lacks. */
function loneFiles(before: Profile, after: Profile): [string[], string[]] {
  const [ours, theirs] = [filesOf(before), filesOf(after)];
  return [
    [...ours].filter((file) => !theirs.has(file)).sort(),
    [...theirs].filter((file) => !ours.has(file)).sort(),
  ];
}

/** What is left of two paths without the end that they share. Each is empty or ends in a slash. */
function prefixesOf(our: string, their: string): Prefixes {
  const [ours, theirs] = [our, their].map((file) => file.split(/(?<=\/)/));
  while (ours.length > 0 && ours.at(-1) === theirs.at(-1)) {
    ours.pop();
    theirs.pop();
  }
  return [ours.join(''), theirs.join('')];
}

/** Each pair of files with one name that `isSame` accepts is a vote for its prefixes. The most votes come first. */
function electPrefixes(
  [ours, theirs]: [string[], string[]],
  isSame: (our: string, their: string) => boolean,
): { prefixes: Prefixes; votes: number }[] {
  const endOf = (file: string, names: number): string => file.split('/').slice(-names).join('/');
  const byEnd = [2, 1].map((names) => ({
    names,
    files: groupBy(theirs, (file) => endOf(file, names)),
  }));
  const ballots = ours.flatMap((our) => {
    const namesakes = byEnd.flatMap(
      ({ names, files }) => files.get(endOf(our, names))?.slice(0, MOST_NAMESAKES) ?? [],
    );
    return [...new Set(namesakes)]
      .filter((their) => isSame(our, their))
      .map((their) => prefixesOf(our, their));
  });
  return [...groupBy(ballots, (prefixes) => prefixes.join('\0'))]
    .sort(([a, x], [b, y]) => y.length - x.length || a.length - b.length || compareText(a, b))
    .map(([, all]) => ({ prefixes: all[0], votes: all.length }));
}

/** For a file, the lines of its code that say something of it, as `end` and `return M` do not. */
function tellingLines({ sources }: Profile): (file: string) => Set<string> {
  const known = new Map<string, Set<string>>();
  return (file) => {
    const lines =
      known.get(file) ??
      new Set(codeOf(sources?.get(file) ?? '').filter((line) => wordsOf(line).size > 1));
    known.set(file, lines);
    return lines;
  };
}

/**
 * Two files are one if at least half of the shorter text's code is in the other. The folders of
 * such a pair then hold for their other files too, whose excerpts may have nothing in common.
 */
function namesByText(before: Profile, after: Profile): Map<string, string> {
  const names = new Map<string, string>();
  if (!before.sources?.size || !after.sources?.size) return names;
  const [ours, theirs] = loneFiles(before, after);
  const [ourLines, theirLines] = [before, after].map(tellingLines);
  const elected = electPrefixes([ours, theirs], (our, their) => {
    const [a, b] = [ourLines(our), theirLines(their)];
    return 2 * countShared(a, b) >= Math.max(1, Math.min(a.size, b.size));
  });
  const free = new Set(theirs);
  for (const { prefixes } of elected) {
    for (const our of ours) {
      const their = prefixes[1] + our.slice(prefixes[0].length);
      if (our.startsWith(prefixes[0]) && !names.has(our) && free.delete(their))
        names.set(our, their);
    }
  }
  return names;
}

function namesByRoots(before: Profile, after: Profile): Map<string, string> {
  const theirs = spellingsOf(after.frames);
  const names = new Map<string, string>();
  for (const [path, files] of spellingsOf(before.frames)) {
    const [name] = theirs.get(path) ?? [];
    if (name !== undefined) for (const file of files) names.set(file, name);
  }
  return names;
}

/** `before`, with each file that the source roots or the texts show to be one of `after`'s called as that calls it. */
export function withFilesOf(before: Profile, after: Profile): Profile {
  return [namesByRoots, namesByText].reduce((profile, namesOf) => {
    const names = namesOf(profile, after);
    if (names.size === 0) return profile;
    return renameFiles(profile, (file) => {
      const name = withoutVersion(file);
      return (names.get(name) ?? name) + file.slice(name.length);
    });
  }, before);
}

/** The leading folders, of each side, under which most of the files that are still unmatched seem the same. */
export function differingPrefixes(before: Profile, after: Profile): string[] | undefined {
  const files = loneFiles(withFilesOf(before, after), after);
  const [{ prefixes, votes } = { prefixes: [], votes: 0 }] = electPrefixes(files, () => true);
  return 2 * votes > files[0].length ? prefixes.map((prefix) => prefix.slice(0, -1)) : undefined;
}
