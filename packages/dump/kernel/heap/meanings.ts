// What is known of each pattern. An event only counts itself here, and the counts are added up late.
import { ALLOCATES, FREES, MOST_PATTERNS, Pattern, Source } from '../shared';
import { Amount } from './amount';
import { Entry, integerOf } from './entry';
import { Site, Sites } from './sites';
import { exponentOf, SizeRecords } from './size-records';
import { Slices } from './slices';
import { Tallies, Tally } from './tallies';
import { totals } from './totals';
import { ANALYSES } from './variant';

/** Bytes and blocks, for each power of two up to 2^64. */
export const SIZE_CLASSES = memory.data(65 * 16, 16);
/** The host copies the decoder's patterns here. */
export const PATTERNS = memory.data(<i32>(MOST_PATTERNS * offsetof<Pattern>()), 32);

export const enum Role {
  Allocation,
  /** The VM's own frees: the collector's, and a few of the compiler's and the profiler's. */
  InternalFree,
  Free,
  /** The halves of a reallocation. */
  OldBlock,
  NewBlock,
  /** No block comes or goes. */
  Void,
}

@unmanaged
export class Meaning {
  /** These two are an `Amount`. */
  size: f64;
  one: f64;
  /** Its events that are not in the totals yet. */
  count: f64;
  /** These two are the end of a `Witness`. */
  siteIndex: u32;
  shortSize: u32;
  /** The site and the tally hold as long as this is `Meanings.stamp`. */
  stamp: u32;
  role: Role;
  site: Site;
  tally: Tally;
  /** A block's entry, less its offset. */
  key: u32;
  tallyIndex: u32;
  isInternal: u32;
  allocates: u32;

  @inline get amount(): v128 {
    return v128.load(changetype<usize>(this));
  }
}

const MEANINGS = memory.data(<i32>(MOST_PATTERNS * offsetof<Meaning>()), 64);
let known: u32 = 1;

function roleOf(pattern: Pattern): Role {
  if (pattern.isVoid) return Role.Void;
  if ((pattern.header & 3) === (ALLOCATES | FREES))
    return pattern.action === FREES ? Role.OldBlock : Role.NewBlock;
  if (pattern.action === ALLOCATES) return Role.Allocation;
  return pattern.header >> 2 === <u32>Source.Internal ? Role.InternalFree : Role.Free;
}

function addUp(number: u32): void {
  const meaning = Meanings.at(number);
  const count = meaning.count;
  if (count === 0) return;
  meaning.count = 0;
  const isReallocation = (Pattern.at(PATTERNS, number).header & 3) === (ALLOCATES | FREES);
  if (!meaning.allocates) {
    totals.freedBytes += count * meaning.size;
    if (!isReallocation) totals.frees += count;
    return;
  }
  if (isReallocation) totals.reallocations += count;
  // The timeline needs this count at once, so there `follow` keeps it.
  else if (!ANALYSES || meaning.role === Role.Void) totals.allocations += count;
  const amount = f64x2.mul(meaning.amount, f64x2.splat(count));
  Tallies.at(meaning.tallyIndex).addAllocations(amount, count * meaning.size * meaning.size);
  if (ANALYSES) Amount.add(SIZE_CLASSES + 16 * <usize>exponentOf(meaning.size), amount);
  else totals.allocatedBytes += count * meaning.size;
}

export class Meanings {
  /** It changes with a symbol, with the slice, and when the sites or the tallies move. */
  static stamp: u32 = 1;

  @inline static at(number: u32): Meaning {
    return changetype<Meaning>(MEANINGS + number * offsetof<Meaning>());
  }

  /** Finds the site and the tally of a pattern, if it allocates. */
  static refresh(number: u32): void {
    const meaning = Meanings.at(number);
    if (!meaning.allocates) {
      meaning.stamp = Meanings.stamp;
      return;
    }
    addUp(number);
    const pattern = Pattern.at(PATTERNS, number);
    const firstSite = Sites.at(0);
    const firstTally = Tallies.at(0);
    const index = (meaning.siteIndex = Sites.indexOf(pattern));
    meaning.site = Sites.at(index);
    meaning.tallyIndex = ANALYSES ? Slices.tallyOf(meaning.site, index) : index;
    meaning.tally = Tallies.at(meaning.tallyIndex);
    if (Sites.at(0) !== firstSite || Tallies.at(0) !== firstTally) Meanings.stamp++;
    const mayBeRecord = ANALYSES && meaning.role === Role.Allocation;
    if (
      !mayBeRecord ||
      SizeRecords.offer(index, meaning.size, totals.allocatedBytes + meaning.size)
    )
      meaning.stamp = Meanings.stamp;
  }
}

/** Completes the totals, and what the tallies say of allocations. */
export function addUpPatterns(): void {
  for (let number: u32 = 1; number < known; number++) addUp(number);
}

export function forgetPatterns(): void {
  addUpPatterns();
  known = 1;
}

/** Takes in the patterns before that number. */
export function learnPatterns(end: u32): void {
  for (; known < end; known++) {
    const meaning = Meanings.at(known);
    const pattern = Pattern.at(PATTERNS, known);
    meaning.size = pattern.size;
    meaning.one = 1;
    meaning.shortSize = integerOf(pattern.size);
    meaning.stamp = 0;
    meaning.role = roleOf(pattern);
    meaning.key = Entry.keyOf(pattern.size);
    meaning.isInternal = pattern.header >> 2 === <u32>Source.Internal;
    meaning.allocates = pattern.action === ALLOCATES;
  }
}

/** Call it when a symbol changes. */
export function forgetSites(): void {
  Sites.forgetRecent();
  Meanings.stamp++;
}
