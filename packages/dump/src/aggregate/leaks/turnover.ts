// A full cache or queue frees old blocks as fast as it makes new ones, yet a site of it can look like a
// leak: the blocks that die may be from before the recording, or from the site that the same code had
// before it was compiled. So a site's new blocks are weighed against the count of all blocks of their
// size, which a leak lifts from sweep to sweep and a cache does not.
import { sumOf } from '@ljprof/base';

/** What each whole sweep left, by size. Every series has a value for each sweep, and counts from the first. */
export interface Books {
  /** When each sweep began, as a share of the recording. */
  readonly times: readonly number[];
  readonly sizes: readonly SizeBook[];
  /** The last sweep that was no forced collection. */
  readonly lastUsual: number;
  /** Whether a gap may have taken frees. */
  readonly isDamaged: boolean;
}

export interface SizeBook {
  readonly bytes: number;
  readonly gained: readonly number[];
  readonly oldFrees: readonly number[];
  readonly sparedFrees: readonly number[];
}

/** A site's live blocks that a sweep has spared. */
export interface Holding {
  /** How many there are of each size, by its index in the books. */
  readonly sizes: ReadonlyMap<number, number>;
  /** For each sweep, the share of them that was born before it. */
  readonly born: readonly number[];
  /** Whether they were seen to die of old age, which makes them no part of a gain. */
  readonly turnsOver: boolean;
}

/** Whether a site's blocks add to the heap, or take the place of others. */
export type Balance = 'gain' | 'replacement' | 'unknown';
/** `shared` is a gain that may as well be another site's. */
type Weight = Balance | 'shared';

/** From one sweep to another. */
type Span = readonly [start: number, end: number];

/** Sizes that are weighed together, with the sums of their books. Many sites have the same. */
interface Band {
  readonly sizes: readonly number[];
  readonly gained: readonly number[];
  readonly sparedFrees: readonly number[];
  /** Those of which any block from before the recording was freed. */
  readonly withOldFrees: readonly number[];
}

interface Count {
  readonly span: Span;
  /** Whether the site began only after the first sweeps. */
  readonly isLate: boolean;
  readonly gain: number;
  /** How far it strays from a steady course, and whether it rises clear of that, up to the end. */
  readonly swing: number;
  readonly rises: boolean;
  /** The frees of blocks from before the recording, and of new ones that a sweep had spared. */
  readonly freed: number;
  readonly died: number;
}

interface Claims {
  /** The new blocks of all sites that were not seen to lose any. */
  readonly claimed: number;
  /** Those of them that account for a gain. */
  readonly gainers: ReadonlySet<Holding>;
}

/** Sizes of which a site has fewer blocks, or a smaller share, are weighed together, as those of text must be. */
const FEWEST_OF_A_SIZE = 32;
const LEAST_SHARE_OF_A_SIZE = 1 / 8;
const FEWEST_GAINED = 16;
/** Blocks that frees make up for by less than this share are a gain. */
const MOSTLY_REPLACED = 0.6;
/** The rate of the old blocks' frees is known no better than this. */
const ALL_REPLACED = 0.85;
/** A gain is real if it is this many times the swings about its course. */
const CLEAR_OF_SWINGS = 4;
/** Fewer sweeps do not show how far a count swings, which is then taken to be this share of the turnover. */
const FEWEST_SWEEPS = 4;
const UNSEEN_SWING = 0.03;
/** A site's blocks are counted to within this share. */
const COUNT_ERROR = 0.03;
/** Counts that differ by less than this ratio are a match. */
export const MATCH = 4 / 3;
/** Over less of the recording than this, frees show no rate. */
const LEAST_LATE_SHARE = 0.25;

const matches = (a: number, b: number): boolean => a < MATCH * b && b < MATCH * a;
const gainOf = (series: readonly number[], [start, end]: Span): number =>
  series[end] - series[start];

/** How far a series strays from one that rises in step with a clock. */
function swingOf(series: readonly number[], clock: readonly number[], span: Span): number {
  const rate = gainOf(series, span) / (gainOf(clock, span) || 1);
  let [least, most] = [Infinity, -Infinity];
  for (let at = span[0]; at <= span[1]; at++) {
    const stray = series[at] - rate * clock[at];
    least = Math.min(least, stray);
    most = Math.max(most, stray);
  }
  return most - least;
}

const blocksOf = ({ born, sizes }: Holding, band: readonly number[], span: Span): number =>
  gainOf(born, span) * sumOf(band.map((size) => sizes.get(size) ?? 0));

/** The sites whose new blocks add up to a gain, taken from the largest down. None if others would do as well. */
function explain(gain: number, claims: ReadonlyMap<Holding, number>): Set<Holding> {
  const within = (share: number): Holding[] =>
    [...claims].flatMap(([site, blocks]) => (Math.abs(blocks - gain) < share * gain ? site : []));
  // One site that fits exactly needs no wide margin over the next.
  const exact = within(COUNT_ERROR);
  if (exact.length === 1 && within(4 * COUNT_ERROR).length === 1) return new Set(exact);
  const chosen = new Map<Holding, number>();
  const passed: number[] = [];
  let total = 0;
  for (const [holding, blocks] of [...claims].sort((a, b) => b[1] - a[1])) {
    if (total + blocks / 2 > gain || total + blocks > MATCH * gain) {
      passed.push(blocks);
    } else {
      chosen.set(holding, blocks);
      total += blocks;
    }
  }
  const hasRival = [...chosen.values()].some((own) => passed.some((other) => matches(own, other)));
  return new Set(matches(total, gain) && !hasRival ? chosen.keys() : []);
}

export class Turnover {
  /** For each size, the sites whose blocks were not seen to die. */
  private readonly claimants = new Map<number, Holding[]>();
  private readonly bands = new Map<string, Band>();
  private readonly claims = new Map<string, Claims>();

  constructor(
    private readonly books: Books,
    holdings: readonly Holding[],
  ) {
    for (const holding of holdings.filter(({ turnsOver }) => !turnsOver))
      for (const size of holding.sizes.keys())
        (this.claimants.get(size) ?? this.claimants.set(size, []).get(size))?.push(holding);
  }

  balanceOf(holding: Holding): Balance {
    if (this.books.times.length < 2) return holding.turnsOver ? 'replacement' : 'gain';
    const fewest = Math.max(
      FEWEST_OF_A_SIZE,
      LEAST_SHARE_OF_A_SIZE * sumOf([...holding.sizes.values()]),
    );
    const bytes = { gain: 0, shared: 0, replacement: 0, unknown: 0 };
    const rare: number[] = [];
    let rareBytes = 0;
    holding.sizes.forEach((blocks, size) => {
      const own = blocks * this.books.sizes[size].bytes;
      if (blocks >= fewest) {
        bytes[this.weigh(holding, this.bandOf([size]))] += own;
      } else {
        rare.push(size);
        rareBytes += own;
      }
    });
    if (rare.length > 0) bytes[this.weigh(holding, this.bandOf(rare))] += rareBytes;
    const all = sumOf(Object.values(bytes));
    if (bytes.gain + bytes.shared / 2 >= (1 - MOSTLY_REPLACED) * all) return 'gain';
    return bytes.replacement >= ALL_REPLACED * all ? 'replacement' : 'unknown';
  }

  /** The frees of old blocks that new ones may be replacing. */
  private oldFreesOf(size: number, span: Span): number {
    const { times } = this.books;
    const { oldFrees, sparedFrees } = this.books.sizes[size];
    const [start, end] = span;
    const all = gainOf(oldFrees, span);
    const lateSpan: Span = [times.filter((time) => time <= times[end] / 2).length - 1, end];
    if (lateSpan[0] <= start || gainOf(times, lateSpan) < LEAST_LATE_SHARE) return all;
    // All tables have one size, so a cache that has long since turned over must not excuse a leak. Where
    // new blocks die too, the early frees were theirs. Otherwise they may be a periodic clean-up.
    const late = gainOf(oldFrees, lateSpan);
    const atLateRate = (late * gainOf(times, span)) / gainOf(times, lateSpan);
    return Math.min(all, Math.max(atLateRate, all - gainOf(sparedFrees, span)));
  }

  private bandOf(sizes: readonly number[]): Band {
    const key = sizes.join();
    const known = this.bands.get(key);
    if (known) return known;
    const books = sizes.map((size) => this.books.sizes[size]);
    const totalOf = (series: 'gained' | 'sparedFrees'): number[] =>
      this.books.times.map((_, sweep) => sumOf(books.map((book) => book[series][sweep])));
    const band = {
      sizes,
      gained: totalOf('gained'),
      sparedFrees: totalOf('sparedFrees'),
      withOldFrees: sizes.filter((_, at) => books[at].oldFrees.some(Boolean)),
    };
    this.bands.set(key, band);
    return band;
  }

  /** The course of the count of all blocks of some sizes, since a site began to keep its own. */
  private countOf({ born, turnsOver }: Holding, band: Band): Count {
    const { times, lastUsual, isDamaged } = this.books;
    const counts = band.gained;
    // A forced cycle spares less garbage than the others, so it is left out where enough remain. The
    // profiler's buffer forces one at the very start.
    const first = Number(times.length > 3 && times[0] < times[1] / 4 && counts[1] >= 0);
    const onset = turnsOver ? 0 : born.filter((share) => share < COUNT_ERROR).length - 1;
    const start = Math.max(first, onset);
    const end = lastUsual - start + 1 >= FEWEST_SWEEPS ? lastUsual : times.length - 1;
    const span: Span = [start, end];
    const gain = gainOf(counts, span);
    const freed = sumOf(band.withOldFrees.map((size) => this.oldFreesOf(size, span)));
    const died = gainOf(band.sparedFrees, span);
    const swing = Math.max(
      Math.min(swingOf(counts, times, [first, end]), swingOf(counts, born, [first, end])),
      end - first + 1 < FEWEST_SWEEPS || isDamaged ? UNSEEN_SWING * (freed + died) : 0,
    );
    const rises =
      gain >= Math.max(FEWEST_GAINED, CLEAR_OF_SWINGS * swing) && counts[end] > counts[end - 1];
    return { span, isLate: onset > first, gain, swing, rises, freed, died };
  }

  /** The gain follows from the sizes and the span, which thousands of sites may share. */
  private claimsTo(gain: number, { sizes }: Band, span: Span): Claims {
    const key = [...span, ...sizes].join();
    let claims = this.claims.get(key);
    if (!claims) {
      const sites = new Set(sizes.flatMap((size) => this.claimants.get(size) ?? []));
      const blocks = new Map(Array.from(sites, (site) => [site, blocksOf(site, sizes, span)]));
      claims = { claimed: sumOf([...blocks.values()]), gainers: explain(gain, blocks) };
      this.claims.set(key, claims);
    }
    return claims;
  }

  /** Of a site's blocks of some sizes. */
  private weigh(holding: Holding, band: Band): Weight {
    const { span, isLate, gain, swing, rises, freed, died } = this.countOf(holding, band);
    const blocks = blocksOf(holding, band.sizes, span);
    const isFlat = Math.abs(gain) + swing < blocks / 2;

    if (holding.turnsOver) {
      const mayHide = rises && gain < blocks;
      return mayHide && MATCH * this.claimsTo(gain, band, span).claimed < gain
        ? 'unknown'
        : 'replacement';
    }
    const cover = band.withOldFrees.map((size) => {
      const own = blocksOf(holding, [size], span);
      return Math.min(this.oldFreesOf(size, span), own + 2 * Math.sqrt(own));
    });
    // Without old frees, only the blocks of another site can have made room, as when code is compiled.
    if (sumOf(cover) <= MOSTLY_REPLACED * blocks && !(isFlat && 2 * died >= blocks)) {
      const mayHaveMoved = isLate && 2 * died >= blocks && 2 * gain < blocks && swing < 2 * blocks;
      return mayHaveMoved ? 'unknown' : 'gain';
    }

    const { claimed, gainers } = this.claimsTo(gain, band, span);
    if (rises && gainers.size > 0) {
      if (blocks < Math.max(CLEAR_OF_SWINGS * swing, 2 * COUNT_ERROR * gain)) return 'unknown';
      return gainers.has(holding) ? 'gain' : 'replacement';
    }
    if (!isFlat && freed < MOSTLY_REPLACED * claimed) return 'shared';
    if (rises) return 'unknown';
    // Where the count swings, the old frees still vouch for a site that has a large part of them.
    const isNeeded = freed >= ALL_REPLACED * claimed && freed - claimed + blocks < MATCH * blocks;
    return isFlat || (isNeeded && 4 * blocks > freed) ? 'replacement' : 'unknown';
  }
}
