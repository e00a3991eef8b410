import { diffArrays } from 'diff';
import { agree } from '../../../model/source-text';
import { bestPairs, likeness, wordsOf } from './likeness';

/** It bounds the time of a diff. A function with more changed lines has been rewritten. */
const MOST_EDITS = 2000;
const LEAST_LIKENESS = 0.5;

const linesWithCode = (code: readonly string[]): number[] =>
  code.flatMap((line, at) => (line ? at : []));

/** Where each line of a function's code is in another version of it, if it is still there. */
export function matchLines(
  ours: readonly string[],
  theirs: readonly string[],
): Map<number, number> {
  const [ourLines, theirLines] = [linesWithCode(ours), linesWithCode(theirs)];
  if (agree(ours, theirs) && ours.length === theirs.length)
    return new Map(ourLines.map((line) => [line, line]));
  const changes = diffArrays(
    ourLines.map((line) => ours[line]),
    theirLines.map((line) => theirs[line]),
    { maxEditLength: MOST_EDITS },
  );

  const matches = new Map<number, number>();
  /** What was removed and what was added between two stretches that stayed. */
  const hunks: { removed: number[]; added: number[] }[] = [{ removed: [], added: [] }];
  let [our, their] = [0, 0];
  for (const { added, removed, count } of changes ?? []) {
    const hunk = hunks[hunks.length - 1];
    if (removed) hunk.removed = ourLines.slice(our, (our += count));
    else if (added) hunk.added = theirLines.slice(their, (their += count));
    else {
      for (let left = count; left > 0; left--) matches.set(ourLines[our++], theirLines[their++]);
      hunks.push({ removed: [], added: [] });
    }
  }

  // A line that was moved or edited is found by its words.
  const [removed, added] = [ours, theirs].map((code, side) =>
    hunks
      .flatMap((hunk) => (side === 0 ? hunk.removed : hunk.added))
      .map((line) => ({ line, words: wordsOf(code[line]) })),
  );
  const alike = bestPairs(removed, added, LEAST_LIKENESS, (a, b) => likeness(a.words, b.words));
  for (const [from, to] of alike) matches.set(from.line, to.line);

  // The others were rewritten in their places, if as many took those places.
  const taken = new Set(matches.values());
  for (const hunk of hunks) {
    const from = hunk.removed.filter((line) => !matches.has(line));
    const to = hunk.added.filter((line) => !taken.has(line));
    if (from.length === to.length) from.forEach((line, at) => matches.set(line, to[at]));
  }
  return matches;
}
