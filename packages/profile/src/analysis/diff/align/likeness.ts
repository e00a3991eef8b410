// How alike two pieces of code are, and the pairs that follow from it.
const KEYWORDS = new Set(
  'and break do else elseif end false for function goto if in local nil not or repeat return then true until while'.split(
    ' ',
  ),
);

/** Past so many pairs, none is tried. */
const MOST_PAIRS = 250_000;

/** The names and numbers in some code. */
export function wordsOf(code: string): Set<string> {
  return new Set(code.match(/\w+/g)?.filter((word) => !KEYWORDS.has(word)));
}

export function countShared(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const item of a) if (b.has(item)) shared++;
  return shared;
}

/** Dice's coefficient: from 0, with nothing in common, to 1. */
export function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return (2 * countShared(a, b)) / (a.size + b.size || 1);
}

/** Pairs items one to one, the highest score first, down to a score of `least`. */
export function bestPairs<Item>(
  ours: readonly Item[],
  theirs: readonly Item[],
  least: number,
  scoreOf: (our: Item, their: Item) => number,
): Map<Item, Item> {
  const pairs = new Map<Item, Item>();
  if (ours.length * theirs.length > MOST_PAIRS) return pairs;
  const taken = new Set<Item>();
  const candidates = ours
    .flatMap((our) => theirs.map((their) => ({ our, their, score: scoreOf(our, their) })))
    .filter(({ score }) => score >= least)
    .sort((a, b) => b.score - a.score);
  for (const { our, their } of candidates) {
    if (pairs.has(our) || taken.has(their)) continue;
    pairs.set(our, their);
    taken.add(their);
  }
  return pairs;
}
