// Brings the evidence on each site together, into its trend and the list of suspects.
import { sumOf } from '@ljprof/base';
import {
  type Frame,
  isInProgram,
  type SiteDoubt,
  type SiteNote,
  type SuspectSite,
  type Trend,
} from '@ljprof/profile';
import { type Course, courseOf, type Periods, sharesBornBy, SLOWING, TURNOVER } from './births';
import { type GrownBlock, growsSteadily, mayGrowOn, vmPartOf } from './grown-blocks';
import type { JudgedSite } from './judged-site';
import { areInOneFunction, findKeepers, type Keeper, sitesPutIn } from './keepers';
import type { Rise } from './rising-sizes';
import { moreToRecord, type Sweeps } from './sweeps';
import { type Books, type Holding, Turnover } from './turnover';

export interface Judgement {
  readonly trend: Trend;
  readonly note?: SiteNote;
  readonly suspect?: SuspectSite;
  /** Why it is not cleared, though it is no suspect. */
  readonly doubt?: SiteDoubt;
  /** Of a string in doubt, which leaves no survivor. */
  readonly stringBytes?: number;
}

/** A suspect, with the sites that it stands for. */
export interface Accused {
  readonly suspect: SuspectSite;
  readonly place: JudgedSite;
  readonly keeper?: Keeper;
  /** Of a table outside the program: the sites whose blocks were put in it. */
  readonly kept: readonly number[];
}

/** What is known of the recording as a whole. */
export interface Circumstances {
  readonly frames: readonly Frame[];
  readonly sweeps: Sweeps;
  readonly periods: Periods;
  readonly books: Books;
  /** The program's allocations up to a time. */
  readonly allocationsBy: (time: number) => number;
  /** The first format gives all that traces allocate to `[internal]`. */
  readonly hasTraceSites: boolean;
}

/** A site that gives this many blocks a finalizer in each cycle may be what the table of finalizers grew at. */
const MANY_FINALIZERS = 32;
/** Code that runs for the first time, and the compiler, keep less than this at one site. */
const LEAST_UNDECIDED_BYTES = 128 * 1024;
/** The tables of a server that has warmed up seldom reach a new size above this. */
const LEAST_OLD_TABLE_BYTES = 16 * 1024;
/** What a final collection spares of the last part of a recording may be only in use just then. */
const SETTLED_SHARE = 0.75;
/** Steady growth lifts the floor by a third of the whole. */
const LEAST_FLOOR_RISE = 0.1;
/** The compiler keeps a block of a few KiB for each of at most some thousand traces. */
const MOST_TRACES = 1000;
const LEAST_MEAN_TRACE_SIZE = 256;

const sizeOf = (blocks: readonly GrownBlock[]): number => sumOf(blocks.map(({ size }) => size));

const unclearIf = (isSo: boolean): SiteDoubt | undefined => (isSo ? 'unclear' : undefined);

/** A string's latest copy must be kept. */
const keptRiseOf = ({ rise, liveBytes }: JudgedSite): Rise | undefined =>
  rise && liveBytes >= rise.last.size ? rise : undefined;

export class Judge {
  private readonly keepers: Map<number, Keeper>;
  /** Where C or Tarantool's own Lua fills a table, as `channel:put` does the registry: the sites of what it keeps. */
  readonly kept: ReadonlyMap<JudgedSite, number[]>;
  private readonly courses = new Map<JudgedSite, Course>();
  /** Those whose blocks may be a leak, or may only replace others. */
  private readonly contested = new Set<JudgedSite>();
  /** The tables that are told of with the blocks that they keep. */
  private readonly keeping = new Set<GrownBlock>();

  private readonly frames: readonly Frame[];
  private readonly sweeps: Sweeps;

  constructor(
    private readonly places: readonly JudgedSite[],
    private readonly recording: Circumstances,
  ) {
    const { frames, sweeps } = recording;
    this.frames = frames;
    this.sweeps = sweeps;
    this.keepers = findKeepers({ places, frames, sweeps });
    this.kept = new Map(places.map((place) => [place, this.keptBy(place)]));
    // Blocks that a library keeps are not also claimed by a table of the program that grew after them.
    for (const site of [...this.kept.values()].flat()) this.keepers.delete(site);
    this.findCourses();
    for (const [place, course] of this.courses) {
      const keeper = 'from' in course && this.keeperOf(place);
      if (keeper) this.keeping.add(keeper.table);
    }
  }

  private findCourses(): void {
    const { periods, books } = this.recording;
    const holdings = new Map<JudgedSite, Holding>();
    for (const place of this.places) {
      const { census } = place;
      if (!census) continue;
      const course = courseOf(census, periods);
      this.courses.set(place, course);
      if (census.survivedBytes === 0 && !('from' in course)) continue;
      const born = sharesBornBy(census, books.times);
      holdings.set(place, { sizes: census.sizes, born, turnsOver: course === TURNOVER });
    }
    const turnover = new Turnover(books, [...holdings.values()]);
    for (const [place, holding] of holdings) {
      const course = this.courses.get(place) as Course;
      const isMoot =
        course.kind === 'levelled'
          ? !course.note
          : course.kind === 'unknown' && this.settledBytes(place) === 0;
      if (isMoot) continue;
      const balance = turnover.balanceOf(holding);
      if (balance === 'replacement') this.courses.set(place, TURNOVER);
      if (balance === 'unknown' && ('from' in course || holding.turnsOver)) {
        this.courses.set(place, { kind: 'unknown' });
        this.contested.add(place);
      }
    }
  }

  judge(place: JudgedSite): Judgement {
    const course = this.courses.get(place);
    const note = course && 'note' in course ? course.note : undefined;
    const suspect =
      this.asBlocks(place, course) ??
      this.asString(place) ??
      (note ? undefined : this.asTable(place));
    if (suspect && this.hasLostItsName(suspect)) return { trend: 'unknown', doubt: 'unclear' };
    if ((!suspect || this.mayBeTheCompiler(suspect)) && this.isShrunkStringTable(place))
      return { trend: 'unknown', note: 'string-table' };
    if (suspect && this.mayBeTheCompiler(suspect))
      return { trend: 'unknown', doubt: unclearIf(suspect.bytes >= 8 * LEAST_UNDECIDED_BYTES) };
    if (suspect) return { trend: suspect.moreToRecord ? 'unknown' : 'growing', suspect };
    if (this.contested.has(place) || (note === 'turnover' && this.steadyTableOf(place)))
      return { trend: 'unknown', doubt: 'turnover' };
    const rise = keptRiseOf(place);
    if ((rise || course === SLOWING) && this.outgrowsTheCompiler(place))
      return { trend: 'unknown', note: 'slowing', doubt: 'slowing', stringBytes: rise?.last.size };
    const isSpread = this.spreadBytes(place) > 0;
    if (place.grown.some((block) => this.keeping.has(block)))
      return { trend: 'growing', doubt: unclearIf(isSpread) };
    if (isSpread) return { trend: 'unknown', doubt: 'unclear' };
    const oldTables = this.tablesOf(place).filter((table) => mayGrowOn(table, this.sweeps));
    if (sizeOf(oldTables) >= LEAST_OLD_TABLE_BYTES) return { trend: 'unknown', doubt: 'old-table' };
    const vmParts = place.grown.filter(
      (block) => vmPartOf(block) && block.birth <= this.sweeps.horizon,
    );
    if (2 * sizeOf(vmParts) > place.survivedBytes)
      return { trend: 'unknown', note: vmPartOf(vmParts[0]) };
    if (place.survivedBytes > 0 && place.rebuiltBytes >= place.survivedBytes)
      return { trend: 'levelled', note: 'turnover' };
    const trend = course?.kind === 'levelled' ? 'levelled' : this.trendOfFew(place);
    const isUndecided = trend === 'unknown' && this.settledBytes(place) >= LEAST_UNDECIDED_BYTES;
    return { trend, note, doubt: unclearIf(isUndecided) };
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
  private mayBeTheCompiler({
    frame,
    keeper,
    blocks,
    bytes,
  }: Pick<SuspectSite, 'frame' | 'keeper' | 'blocks' | 'bytes'>): boolean {
    if (this.frames[frame].kind !== 'vm' || keeper !== undefined) return false;
    const areSmall = bytes / blocks < LEAST_MEAN_TRACE_SIZE;
    return !areSmall || (this.recording.hasTraceSites && blocks < MOST_TRACES);
  }

  /** The compiler keeps ever fewer blocks as a program warms up. */
  private outgrowsTheCompiler({ sites, survivedBytes, survivedBlocks }: JudgedSite): boolean {
    return !this.mayBeTheCompiler({
      frame: sites[0],
      bytes: survivedBytes,
      blocks: survivedBlocks,
    });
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
    return sumOf(counts) * (census?.meanSize ?? 0) + sizeOf(tables);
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
    const keeper = this.keeperOf(place);
    const isVmPart = (block: GrownBlock): boolean => block !== keeper?.table && !!vmPartOf(block);
    const own = grown.filter(
      (block) => !isVmPart(block) && (isYoung || block.birth <= this.sweeps.horizon),
    );
    const vmBlocks = grown.filter((block) => isVmPart(block) && block.birth <= this.sweeps.horizon);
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

  private asString(place: JudgedSite): SuspectSite | undefined {
    const rise = keptRiseOf(place);
    if (!rise || rise.slows) return undefined;
    const { first, last } = rise;
    const from = first.time / this.sweeps.now;
    return {
      frame: place.sites[0],
      shape: 'string',
      bytes: last.size,
      blocks: 1,
      from,
      to: 1,
      firstSize: first.size,
      lastSize: last.size,
    };
  }

  /** The tables that grew to a new size here, and that no other suspect tells of. */
  private tablesOf({ grown, census, largestDeadTable }: JudgedSite): GrownBlock[] {
    const mayBeFinalizers = ({ wasRebuilt, growths: [{ site, witnesses }] }: GrownBlock): boolean =>
      wasRebuilt &&
      (!isInProgram(this.frames[site]) ||
        (witnesses[0].site === site && (census?.sparedDeathsASweep ?? 0) >= MANY_FINALIZERS));
    // A batch that is filled and dropped, again and again, has been this large before.
    return grown
      .filter(({ size }) => size > largestDeadTable)
      .filter((block) => !vmPartOf(block) && !this.keeping.has(block) && !mayBeFinalizers(block));
  }

  private steadyTableOf(place: JudgedSite): GrownBlock | undefined {
    return this.tablesOf(place)
      .filter((block) =>
        [(time: number): number => time, this.recording.allocationsBy].some((clock) =>
          growsSteadily(block, this.sweeps, clock),
        ),
      )
      .sort((a, b) => b.size - a.size)[0];
  }

  private keptBy(place: JudgedSite): number[] {
    const frame = this.frames[place.sites[0]];
    const table = !isInProgram(frame) && frame.kind !== 'vm' && this.steadyTableOf(place);
    return table ? sitesPutIn(table, this.sweeps) : [];
  }

  /** The same code has another site once it is compiled, or flushed, and its earlier batches died under that. */
  private wasAsLargeInOtherForm({ sites }: JudgedSite, size: number): boolean {
    const own = this.frames[sites[0]];
    return this.places.some(({ sites: [site], largestDeadTable }) => {
      const { kind, file } = this.frames[site];
      return largestDeadTable >= size && file === own.file && [kind, own.kind].includes('trace');
    });
  }

  private asTable(place: JudgedSite): SuspectSite | undefined {
    const { sites, census } = place;
    const { sweeps } = this;
    const table = this.steadyTableOf(place);
    if (!table || !sweeps.verdict.conclusive) return undefined;
    const { size, doublings, firstTime } = table;
    const isYoung = firstTime > Math.min(sweeps.horizon, 0.8 * sweeps.now);
    if (isYoung && this.wasAsLargeInOtherForm(place, size)) return undefined;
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
      ...(isYoung && { moreToRecord: moreToRecord(sweeps, firstTime) }),
    };
  }
}
