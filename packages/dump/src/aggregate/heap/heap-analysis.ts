import {
  compareText,
  type Frame,
  isInProgram,
  type MemprofInfo,
  type Metric,
  type Profile,
  type SizeClass,
  type SuspectSite,
} from '@ljprof/profile';
import { BirthOrder, type OrderedBlocks } from '../leaks/birth-order';
import { Callers } from '../leaks/callers';
import { groupSuspects } from '../leaks/groups';
import type { GrownBlock } from '../leaks/grown-blocks';
import { type Accused, Judge } from '../leaks/judge-sites';
import type { JudgedSite } from '../leaks/judged-site';
import { RisingSizes } from '../leaks/rising-sizes';
import { judgeSweeps, type Sweeps, verdictOn } from '../leaks/sweeps';
import { type HeapKernel, heapTotalsOf, newHeapKernel } from './kernel';
import { type KernelHost, TotalsField } from './kernel.generated';
import { booksOf, callsOf, Censuses, grownBlockAt, sweepFactsOf } from './leak-evidence';
import { historyOf, rowsByName } from './site-histories';
import { allocationsBy, finishTimeline, floorRiseOf } from './timeline';

const SIZE_CLASSES = 65;
/** Of the blocks that grew at one site, the largest are kept: a leak may hold millions of small tables. */
const MOST_GROWN_BLOCKS = 16;

function sizeClassesOf({ memory, SIZE_CLASSES: address }: HeapKernel): SizeClass[] {
  const sums = new Float64Array(memory.buffer, address.value, 2 * SIZE_CLASSES);
  return Array.from({ length: SIZE_CLASSES }, (_, exponent) => ({
    maxSize: 2 ** exponent,
    blocks: sums[2 * exponent + 1],
    bytes: sums[2 * exponent],
  })).filter(({ blocks }) => blocks > 0);
}

/** Calls one of the kernel's walks until it is done. */
function walk(step: (first: number) => number): void {
  for (let next = step(0); next !== 0;) next = step(next);
}

/** Follows the heap through time, and at the end says what leaks. */
export class HeapAnalysis {
  readonly kernel: HeapKernel;
  private readonly risingSizes = new RisingSizes();
  private readonly grown = new Map<number, GrownBlock[]>();
  private sweeps!: Sweeps;
  private onCountedBlock?: KernelHost['countedBlock'];

  constructor(
    resolveSite: KernelHost['resolveSite'],
    private readonly frames: readonly Frame[],
  ) {
    this.kernel = newHeapKernel(
      {
        resolveSite,
        isInProgram: (site) => Number(isInProgram(frames[site])),
        sizeRose: (site, size, time) => this.risingSizes.add(site, size, time),
        grownBlock: (note, birth) => this.addGrown(grownBlockAt(this.kernel, note >>> 0, birth)),
        countedBlock: (site, size, birth) => this.onCountedBlock?.(site, size, birth),
      },
      true,
    );
  }

  /** Completes the kernel's tallies. A recording with no end may have lost its collection. */
  countSurvivors({ hasEnd, collected }: { hasEnd: boolean; collected?: boolean }): void {
    const { kernel } = this;
    const endsWithCollection = hasEnd && (collected === true || kernel.endsWithCollection() !== 0);
    const sweeps = (this.sweeps = judgeSweeps(sweepFactsOf(kernel, endsWithCollection)));
    if (!sweeps.verdict.conclusive) return;
    kernel.startCensus(sweeps.horizon, sweeps.nearHorizon);
    walk(kernel.countSurvivors);
  }

  finish(
    { name, streamVersion }: MemprofInfo,
    siteOfRow: Int32Array,
    values: Profile['values'],
  ): Pick<Profile, 'heap' | 'leaks'> {
    const { kernel, frames, sweeps } = this;
    const evidence = kernel.evidenceTable(frames.length);
    const points = finishTimeline(kernel);
    const censuses = new Censuses(kernel, evidence, sweeps, points);
    const rises = new Map(this.risingSizes.rises(sweeps.now));
    const groups = rowsByName(frames, siteOfRow, values);
    const places = groups.map(({ rows }): JudgedSite => {
      const sites = rows.map((row) => siteOfRow[row]);
      const sum = (metric: Metric): number =>
        rows.reduce((total, row) => total + (values[metric]?.[row] ?? 0), 0);
      return {
        sites,
        liveBytes: sum('inuse_space'),
        survivedBytes: sum('survived_space'),
        survivedBlocks: sum('survived_objects'),
        census: censuses.of(sites, sum('shortlived_objects')),
        grown: sites.flatMap((site) => this.grown.get(site) ?? []),
        floorRise: () => floorRiseOf(points, sites),
        rebuiltBytes: censuses.rebuiltBytesOf(sites),
        largestDeadTable: censuses.largestDeadTableOf(sites),
        rise: sites.map((site) => rises.get(site)).find(Boolean),
      };
    });
    const judge = new Judge(places, {
      frames,
      sweeps,
      periods: censuses.periods,
      books: booksOf(kernel, sweeps),
      allocationsBy: (time) => allocationsBy(points, time),
      hasTraceSites: streamVersion > 1,
    });
    const judgements = places.map((place) => judge.judge(place));
    const cases = judgements.flatMap(({ suspect }, at) => {
      const place = places[at];
      return suspect
        ? { suspect, place, keeper: judge.keeperOf(place), kept: judge.kept.get(place) ?? [] }
        : [];
    });
    const histories = places.flatMap(({ sites, survivedBlocks }, at) => {
      const hasLine = groups[at].isTop || judgements[at].suspect !== undefined;
      return hasLine || survivedBlocks > 0
        ? historyOf(sites, judgements[at], hasLine ? points : undefined)
        : [];
    });

    const totals = heapTotalsOf(kernel);
    return {
      heap: {
        timeline: {
          time: points.map(({ time }) => time),
          live: points.map(({ live }) => live),
          peak: { time: totals[TotalsField.PeakTime], live: totals[TotalsField.PeakLiveBytes] },
        },
        sites: histories.sort((a, b) => compareText(frames[a.frame].name, frames[b.frame].name)),
        sizes: sizeClassesOf(kernel),
        leaks: sweeps.verdict,
      },
      leaks: {
        recordings: [verdictOn(name, sweeps)],
        suspects: this.traceSuspects(cases, evidence),
        undecided: judgements.flatMap(({ doubt, stringBytes }, at) =>
          doubt ? { frame: places[at].sites[0], doubt, ...(stringBytes && { stringBytes }) } : [],
        ),
      },
    };
  }

  /** Finds the lines that the suspects work for, and which of them are one leak. */
  private traceSuspects(cases: readonly Accused[], evidence: number): SuspectSite[] {
    const { kernel, frames } = this;
    if (cases.length === 0) return [];
    const ownerless = cases.filter(
      ({ suspect, keeper }) => !keeper && !isInProgram(frames[suspect.frame]),
    );
    const callers = new Callers(
      callsOf(kernel, evidence),
      ownerless.flatMap(({ place }) => place.sites),
    );
    let blocks: OrderedBlocks | undefined;
    const listBlocks = (): OrderedBlocks => {
      if (blocks) return blocks;
      const birthOrder = new BirthOrder(cases, this.sweeps.now);
      this.onCountedBlock = (site, size, birth): void => {
        callers.add(site, birth);
        birthOrder.add(site, size, birth);
      };
      walk(kernel.listSpared);
      return (blocks = birthOrder.finish());
    };
    if (ownerless.length > 0) listBlocks();
    const traced = cases.map((accused) => {
      const caller = callers.callerOf(accused.place.sites);
      return caller === undefined
        ? accused
        : { ...accused, suspect: { ...accused.suspect, caller } };
    });
    return groupSuspects(traced, listBlocks, frames);
  }

  private addGrown(block: GrownBlock): void {
    const { site } = block.growths[0];
    const blocks = [...(this.grown.get(site) ?? []), block].sort((a, b) => b.size - a.size);
    this.grown.set(site, blocks.slice(0, MOST_GROWN_BLOCKS));
  }
}
