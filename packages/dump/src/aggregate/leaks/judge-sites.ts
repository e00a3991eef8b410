// Brings the evidence on each site together, into its trend and the list of suspects.
import {
  type Frame,
  isInProgram,
  type SiteNote,
  type SuspectSite,
  type Trend,
} from '@ljprof/profile';
import { type Births, type Course, courseOf, type Periods } from './births';
import { type GrownBlock, growsSteadily, vmPartOf } from './grown-blocks';
import { areInOneFunction, findKeepers, type Keeper } from './keepers';
import type { Rise } from './rising-sizes';
import { moreToRecord, type Sweeps } from './sweeps';

/** A site's live blocks, less those that grew. */
export interface Census extends Births {
  readonly survivedBytes: number;
  readonly largestSurvivor: number;
  /** Of those that at least one sweep has spared. */
  readonly sparedBytes: number;
  readonly sparedBlocks: number;
  /** How many of them have the size of a boxed pointer. */
  readonly pointers: number;
}

/** All the sites of one name, as one line can lie in two functions. */
export interface JudgedSite {
  readonly sites: readonly number[];
  readonly liveBytes: number;
  readonly survivedBytes: number;
  readonly survivedBlocks: number;
  readonly census?: Census;
  /** Only the largest few. */
  readonly grown: readonly GrownBlock[];
  /** What its live bytes gained from the middle third of the recording to the last, without the garbage. */
  readonly floorRise: () => number;
  /** In bytes, of those that grew here and were later collected. */
  readonly largestDeadTable: number;
  /** Of the survivors: the hash parts of old tables, which were rehashed at the same size. */
  readonly rebuiltBytes: number;
  readonly rise?: Rise;
}

export interface Judgement {
  readonly trend: Trend;
  readonly note?: SiteNote;
  readonly suspect?: SuspectSite;
  /** Whether it is no suspect, and yet gained too much to be passed over. */
  readonly isUndecided?: boolean;
}

/** A suspect, with the sites that it stands for. */
export interface Accused {
  readonly suspect: SuspectSite;
  readonly place: JudgedSite;
  readonly keeper?: Keeper;
}

/** What is known of the recording as a whole. */
export interface Circumstances {
  readonly frames: readonly Frame[];
  readonly sweeps: Sweeps;
  readonly periods: Periods;
  /** The program's allocations up to a time. */
  readonly allocationsBy: (time: number) => number;
  /** The first format gives all that traces allocate to `[internal]`. */
  readonly hasTraceSites: boolean;
}

/** A site that gives this many blocks a finalizer in each cycle may be what the table of finalizers grew at. */
const MANY_FINALIZERS = 32;
/** Code that runs for the first time, and the compiler, keep less than this at one site. */
const LEAST_UNDECIDED_BYTES = 128 * 1024;
/** What a final collection spares of the last part of a recording may be only in use just then. */
const SETTLED_SHARE = 0.75;
/** Steady growth lifts the floor by a third of the whole. */
const LEAST_FLOOR_RISE = 0.1;
/** The compiler keeps a block of a few KiB for each of at most some thousand traces. */
const MOST_TRACES = 1000;
const LEAST_MEAN_TRACE_SIZE = 256;

const sizeOf = (blocks: readonly GrownBlock[]): number =>
  blocks.reduce((sum, { size }) => sum + size, 0);

export class Judge {
  private readonly keepers: ReadonlyMap<number, Keeper>;
  private readonly courses: ReadonlyMap<JudgedSite, Course | undefined>;
  /** The tables that are told of with the blocks that they keep. */
  private readonly keeping = new Set<GrownBlock>();

  private readonly frames: readonly Frame[];
  private readonly sweeps: Sweeps;

  constructor(
    places: readonly JudgedSite[],
    private readonly recording: Circumstances,
  ) {
    const { frames, sweeps, periods } = recording;
    this.frames = frames;
    this.sweeps = sweeps;
    this.keepers = findKeepers(
      places.flatMap(({ grown }) => grown),
      frames,
      sweeps,
    );
    this.courses = new Map(
      places.map((place) => [place, place.census && courseOf(place.census, periods)]),
    );
    for (const [place, course] of this.courses) {
      const keeper = course && 'from' in course && this.keeperOf(place);
      if (keeper) this.keeping.add(keeper.table);
    }
  }

  judge(place: JudgedSite): Judgement {
    const course = this.courses.get(place);
    const note = course && 'note' in course ? course.note : undefined;
    const suspect =
      this.asBlocks(place, course) ??
      this.asString(place) ??
      (note ? undefined : this.asTable(place));
    if (suspect && this.hasLostItsName(suspect)) return { trend: 'unknown', isUndecided: true };
    if ((!suspect || this.mayBeTheCompiler(suspect)) && this.isShrunkStringTable(place))
      return { trend: 'unknown', note: 'string-table' };
    if (suspect && this.mayBeTheCompiler(suspect))
      return { trend: 'unknown', isUndecided: suspect.bytes >= 8 * LEAST_UNDECIDED_BYTES };
    if (suspect) return { trend: suspect.moreToRecord ? 'unknown' : 'growing', suspect };
    const isSpread = this.spreadBytes(place) > 0;
    if (place.grown.some((block) => this.keeping.has(block)))
      return { trend: 'growing', isUndecided: isSpread };
    if (isSpread) return { trend: 'unknown', isUndecided: true };
    const vmParts = place.grown.filter(
      (block) => vmPartOf(block) && block.birth <= this.sweeps.horizon,
    );
    if (2 * sizeOf(vmParts) > place.survivedBytes)
      return { trend: 'unknown', note: vmPartOf(vmParts[0]) };
    if (place.survivedBytes > 0 && place.rebuiltBytes >= place.survivedBytes)
      return { trend: 'levelled', note: 'turnover' };
    const trend = course?.kind === 'levelled' ? 'levelled' : this.trendOfFew(place);
    const isUndecided = trend === 'unknown' && this.settledBytes(place) >= LEAST_UNDECIDED_BYTES;
    return { trend, note, isUndecided };
  }

  /**
   * A gap may take the symbol of a trace or a function. Its blocks then seem to be those of a new site,
   * whose older ones, which would show a ring or a cache, stand under another name.
   */
  private hasLostItsName({ frame }: SuspectSite): boolean {
    const { kind, file } = this.frames[frame];
    return this.sweeps.doubts.length > 0 && (kind === 'trace' || kind === 'lua') && !file;
  }

  /** The compiler's own blocks pile up too, and no line of the program is to blame for those. */
  private mayBeTheCompiler({ frame, keeper, blocks, bytes }: SuspectSite): boolean {
    if (this.frames[frame].kind !== 'vm' || keeper !== undefined) return false;
    const areSmall = bytes / blocks < LEAST_MEAN_TRACE_SIZE;
    return !areSmall || (this.recording.hasTraceSites && blocks < MOST_TRACES);
  }

  /** The collector halves the string table when it has emptied, which makes a new block of the VM's own. */
  private isShrunkStringTable({ sites, census, survivedBytes }: JudgedSite): boolean {
    const size = census?.largestSurvivor ?? 0;
    const isMost = size >= LEAST_UNDECIDED_BYTES && 2 * size > survivedBytes;
    return this.frames[sites[0]].kind === 'vm' && isMost && Number.isInteger(Math.log2(size));
  }

  /** Many tables that each grow a little, such as a list for each user, are in no census, and none stands out. */
  private spreadBytes(place: JudgedSite): number {
    const { survivedBytes, rebuiltBytes, census, grown, floorRise } = place;
    const listed = sizeOf(grown.filter(({ birth }) => birth <= this.sweeps.horizon));
    const resized = survivedBytes - (census?.survivedBytes ?? 0) - listed - rebuiltBytes;
    const isGrowth = resized >= LEAST_UNDECIDED_BYTES && floorRise() >= LEAST_FLOOR_RISE * resized;
    return isGrowth ? resized : 0;
  }

  /** The bytes of the survivors that were not born just before the end. */
  private settledBytes({ census, grown }: JudgedSite): number {
    const { periods } = this.recording;
    const { now, horizon } = this.sweeps;
    const latest = Math.min(horizon, SETTLED_SHARE * now);
    const counts = census?.counts.filter((_, at) => periods.start[at] * now < latest) ?? [];
    const tables = grown.filter((block) => !vmPartOf(block) && block.birth < latest);
    return counts.reduce((a, b) => a + b, 0) * (census?.meanSize ?? 0) + sizeOf(tables);
  }

  /** Old blocks that have stopped growing. One that came late may be the first of many, or the only one. */
  private trendOfFew({ census, grown, survivedBytes }: JudgedSite): Trend {
    const isRecent = grown.some(({ growths }) => growths[0].time > this.sweeps.now / 2);
    return survivedBytes > 0 && !census?.survivedBytes && !isRecent ? 'levelled' : 'unknown';
  }

  keeperOf({ sites }: JudgedSite): Keeper | undefined {
    const own = sites.map((site) => this.keepers.get(site)).find(Boolean);
    const frame = this.frames[sites[0]];
    if (own || isInProgram(frame)) return own;
    // One function of Tarantool's makes the parts of its result on several lines.
    return [...this.keepers].find(([site]) => areInOneFunction(this.frames[site], frame))?.[1];
  }

  private asBlocks(place: JudgedSite, course: Course | undefined): SuspectSite | undefined {
    const { sites, census, grown } = place;
    if (!census || !course || !('from' in course)) return undefined;
    const isYoung = course.kind === 'young';
    const arePointers = census.pointers >= 0.9 * census.sparedBlocks;
    // A finalizer keeps garbage past one sweep.
    if (isYoung && arePointers && census.survivedBytes === 0) return undefined;
    const own = grown.filter(
      (block) => !vmPartOf(block) && (isYoung || block.birth <= this.sweeps.horizon),
    );
    const vmBlocks = grown.filter((block) => vmPartOf(block) && block.birth <= this.sweeps.horizon);
    const keeper = this.keeperOf(place);
    const isElsewhere = keeper && !sites.includes(keeper.site);
    return {
      frame: sites[0],
      shape: 'blocks',
      bytes:
        (isYoung ? census.sparedBytes : census.survivedBytes) +
        sizeOf(own) +
        this.spreadBytes(place),
      blocks: isYoung ? census.sparedBlocks : place.survivedBlocks - vmBlocks.length,
      from: course.from,
      to: (isYoung ? this.sweeps.nearHorizon : this.sweeps.horizon) / this.sweeps.now,
      ...(isElsewhere && { keeper: keeper.site }),
      ...(arePointers && { arePointers }),
      ...(isYoung && { moreToRecord: moreToRecord(this.sweeps, course.from * this.sweeps.now) }),
    };
  }

  private asString({ sites, rise, liveBytes }: JudgedSite): SuspectSite | undefined {
    // Its latest copy must be kept.
    if (!rise || liveBytes < rise.last.size) return undefined;
    const { first, last } = rise;
    const from = first.time / this.sweeps.now;
    return {
      frame: sites[0],
      shape: 'string',
      bytes: last.size,
      blocks: 1,
      from,
      to: 1,
      firstSize: first.size,
      lastSize: last.size,
    };
  }

  private asTable(place: JudgedSite): SuspectSite | undefined {
    const { sites, grown, census, largestDeadTable } = place;
    const { sweeps } = this;
    const mayBeFinalizers = ({ wasRebuilt, growths: [{ site, witnesses }] }: GrownBlock): boolean =>
      wasRebuilt &&
      (!isInProgram(this.frames[site]) ||
        (witnesses[0].site === site && (census?.sparedDeathsASweep ?? 0) >= MANY_FINALIZERS));
    const [table] = grown
      // A batch that is filled and dropped, again and again, has been this large before.
      .filter(({ size }) => size > largestDeadTable)
      .filter((block) => !vmPartOf(block) && !this.keeping.has(block) && !mayBeFinalizers(block))
      .filter((block) =>
        [(time: number): number => time, this.recording.allocationsBy].some((clock) =>
          growsSteadily(block, sweeps, clock),
        ),
      )
      .sort((a, b) => b.size - a.size);
    if (!table || !sweeps.verdict.conclusive) return undefined;
    const { size, doublings, firstTime } = table;
    return {
      frame: sites[0],
      shape: 'table',
      // Its elements may have come in too few bursts to be a suspect by themselves.
      bytes: size + (census?.survivedBytes ?? 0) + this.spreadBytes(place),
      blocks: 1,
      from: firstTime / sweeps.now,
      to: 1,
      lastSize: size,
      doublings,
      ...(firstTime > Math.min(sweeps.horizon, 0.8 * sweeps.now) && {
        moreToRecord: moreToRecord(sweeps, firstTime),
      }),
    };
  }
}
