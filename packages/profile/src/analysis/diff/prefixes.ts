import { hasLuaFile } from '../../model/frame-names';
import type { Profile } from '../../model/profile';
import { compareText } from '../../model/functions';
import { renameFiles, spellingsOf } from '../../transform/rename-files';

/** `before`, with each file that the source roots show to be one of `after`'s called as that calls it. */
export function withFilesOf(before: Profile, after: Profile): Profile {
  const theirs = spellingsOf(after.frames);
  const names = new Map<string, string>();
  for (const [path, files] of spellingsOf(before.frames)) {
    const [name] = theirs.get(path) ?? [];
    if (name !== undefined) for (const file of files) names.set(file, name);
  }
  return names.size === 0 ? before : renameFiles(before, (file) => names.get(file) ?? file);
}

function filesOf({ frames }: Profile): Set<string> {
  return new Set(
    frames.flatMap((frame) => (hasLuaFile(frame) && frame.source === undefined ? frame.file : [])),
  );
}

/** Of the files that share a name, only so many are paired. */
const MOST_NAMESAKES = 16;

/** The leading folders, of each side, under which most of the files that the other side lacks are the same. */
export function differingPrefixes(before: Profile, after: Profile): [string, string] | undefined {
  const [ours, theirs] = [filesOf(withFilesOf(before, after)), filesOf(after)];
  const onlyOurs = [...ours].filter((file) => !theirs.has(file)).map((file) => file.split('/'));
  const byName = new Map<string | undefined, string[][]>();
  for (const path of [...theirs].filter((file) => !ours.has(file)).map((file) => file.split('/'))) {
    byName.set(path.at(-1), [...(byName.get(path.at(-1)) ?? []), path].slice(0, MOST_NAMESAKES));
  }
  const votes = new Map<string, number>();
  for (const path of onlyOurs) {
    for (const other of byName.get(path.at(-1)) ?? []) {
      let same = 1;
      while (
        same < Math.min(path.length, other.length) &&
        path.at(-1 - same) === other.at(-1 - same)
      )
        same++;
      const pair = [path, other].map((names) => names.slice(0, -same).join('/')).join('\0');
      votes.set(pair, (votes.get(pair) ?? 0) + 1);
    }
  }
  const [[pair, count] = ['', 0]] = [...votes].sort(
    (a, b) => b[1] - a[1] || compareText(a[0], b[0]),
  );
  return 2 * count > onlyOurs.length ? (pair.split('\0') as [string, string]) : undefined;
}
