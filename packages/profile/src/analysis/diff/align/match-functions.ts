// Which functions of two versions of a file are the same. Each side knows only the functions that
// its profile touches, so a function without a partner may be one that did not run.
import { groupBy } from '../../../model/lists';
import { bestPairs, likeness, wordsOf } from './likeness';

export interface AlignedFunction {
  /** Its first line; 0 for the main chunk. */
  readonly line: number;
  /** What its source calls it. */
  readonly name?: string;
  /** The code of its lines, from the first, if its text is known. */
  readonly code?: readonly string[];
}

/** What the source calls a function that has no name of its own. Others may be called so too. */
const MAKESHIFT = /^(?:closure\b|callback of |__\w+$)/;

/** What the same makeshift name, or the expected line, adds to the likeness of an edited function. */
const HINT = 0.3;
const LEAST_SCORE = 0.7;

const ownName = ({ name }: AlignedFunction): string | undefined =>
  name === undefined || MAKESHIFT.test(name) ? undefined : name;

const textOf = ({ code }: AlignedFunction, from = 0): string | undefined =>
  code?.slice(from).filter(Boolean).join('\n') || undefined;

/** All but the line that names it, unless that is too little to know it by. */
function bodyOf(each: AlignedFunction): string | undefined {
  const body = textOf(each, 1);
  return wordsOf(body ?? '').size > 2 ? body : undefined;
}

type KeyOf = (each: AlignedFunction) => string | undefined;

class Matching {
  readonly partners = new Map<AlignedFunction, AlignedFunction>();
  private readonly taken = new Set<AlignedFunction>();

  /** Both are in the order of their lines. */
  constructor(
    private readonly ours: readonly AlignedFunction[],
    private readonly theirs: readonly AlignedFunction[],
  ) {}

  pair(our: AlignedFunction, their: AlignedFunction): void {
    this.partners.set(our, their);
    this.taken.add(their);
  }

  unpaired(): [AlignedFunction[], AlignedFunction[]] {
    return [
      this.ours.filter((each) => !this.partners.has(each)),
      this.theirs.filter((each) => !this.taken.has(each)),
    ];
  }

  /** The unpaired functions of both sides, for each key that both have. */
  groups(keyOf: KeyOf): [AlignedFunction[], AlignedFunction[]][] {
    const [ours, theirs] = this.unpaired().map((side) => groupBy(side, keyOf));
    return [...ours].flatMap(([key, group]) => {
      const others = key === undefined ? undefined : theirs.get(key);
      return others ? [[group, others]] : [];
    });
  }

  pairUnique(keyOf: KeyOf): void {
    for (const [ours, theirs] of this.groups(keyOf))
      if (ours.length === 1 && theirs.length === 1) this.pair(ours[0], theirs[0]);
  }

  /** How far the nearest paired functions above and below a function have moved, if there are any. */
  shiftsAround({ line }: AlignedFunction): number[] {
    const isAnchor = (each: AlignedFunction): boolean => each.line > 0 && this.partners.has(each);
    return [
      this.ours.findLast((each) => each.line < line && isAnchor(each)),
      this.ours.find((each) => each.line > line && isAnchor(each)),
    ].flatMap((each) =>
      each ? (this.partners.get(each) as AlignedFunction).line - each.line : [],
    );
  }

  /** Where a function would be, had it moved as its neighbours did. */
  expectedLines(each: AlignedFunction): number[] {
    const shifts = this.shiftsAround(each);
    return (shifts.length > 0 ? shifts : [0]).map((shift) => each.line + shift);
  }

  /** Pairs functions that nothing but their places tells apart, such as handlers that differ in a literal. */
  pairTwins(ours: AlignedFunction[], theirs: AlignedFunction[], mayGoByOrder: boolean): void {
    const isPinned = ours.every((each) => {
      const [above, below] = this.shiftsAround(each);
      return above !== undefined && above === below;
    });
    const expected = new Map(ours.map((each) => [each, this.expectedLines(each)]));
    const placed = bestPairs(ours, theirs, 1, (our, their) =>
      Number(expected.get(our)?.includes(their.line)),
    );
    if (mayGoByOrder && ours.length === theirs.length && !(isPinned && placed.size > 0))
      ours.forEach((our, at) => this.pair(our, theirs[at]));
    else for (const [our, their] of placed) this.pair(our, their);
  }
}

function matchByText(matching: Matching, isOneVersion: boolean): void {
  const nameAndText: KeyOf = (each) => textOf(each) && `${each.name}\n${textOf(each)}`;
  matching.pairUnique(nameAndText);
  matching.pairUnique(ownName);
  for (const twins of matching.groups(nameAndText)) matching.pairTwins(...twins, true);
  if (isOneVersion) return;

  // What is left was renamed, or has no name and was edited.
  matching.pairUnique(bodyOf);
  const [ours, theirs] = matching.unpaired();
  const words = new Map([...ours, ...theirs].map((each) => [each, wordsOf(textOf(each) ?? '')]));
  const expected = new Map(ours.map((each) => [each, matching.expectedLines(each)]));
  const edited = bestPairs(ours, theirs, LEAST_SCORE, (our, their) => {
    if (our.name !== their.name && ownName(our) && ownName(their)) return 0;
    const hints = Number(our.name === their.name) + Number(expected.get(our)?.includes(their.line));
    return likeness(words.get(our) ?? new Set(), words.get(their) ?? new Set()) + HINT * hints;
  });
  for (const [our, their] of edited) matching.pair(our, their);
}

function matchByName(matching: Matching): void {
  matching.pairUnique(({ name }) => (name === 'closure' ? undefined : name));
  for (const [ours, theirs] of matching.groups(({ name }) => name)) {
    const shifts = new Set(ours.map(({ line }, at) => theirs[at]?.line - line));
    matching.pairTwins(ours, theirs, ours.length > 1 && shifts.size === 1);
  }
}

/**
 * The partner of each of `ours` that has one. `texts` says what is known of the two sides' texts:
 * that they agree wherever both have code, that they differ, or nothing, as a side lacks its text.
 */
export function matchFunctions(
  ours: readonly AlignedFunction[],
  theirs: readonly AlignedFunction[],
  texts: 'agree' | 'differ' | 'unknown',
): Map<AlignedFunction, AlignedFunction> {
  const matching = new Matching(ours, theirs);
  matching.pairUnique(({ line }) => (line === 0 ? 'main chunk' : undefined));
  if (texts === 'unknown') matchByName(matching);
  else matchByText(matching, texts === 'agree');
  if (texts === 'differ') return matching.partners;

  for (const [[our], [their]] of matching.groups(({ line }) => String(line))) {
    const areNamedApart = our.name && their.name && our.name !== their.name;
    if (texts === 'agree' || !areNamedApart) matching.pair(our, their);
  }
  return matching.partners;
}
