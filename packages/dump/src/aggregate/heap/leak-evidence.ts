// Reads the kernel's records into the plain data that ../leaks judges.
import { sumOf } from '@ljprof/base';
import type { Periods } from '../leaks/births';
import type { Calls } from '../leaks/callers';
import type { GrownBlock, Growth } from '../leaks/grown-blocks';
import type { Census } from '../leaks/judged-site';
import type { SweepFacts, Sweeps } from '../leaks/sweeps';
import type { Books } from '../leaks/turnover';
import { type HeapKernel, heapTotalsOf, Records } from './kernel';
import {
  AccountField,
  AccountSize,
  CallField,
  CallSize,
  CensusField,
  CensusSize,
  DoubtField,
  DoubtSize,
  EvidenceField,
  EvidenceSize,
  GrowthField,
  GrowthSize,
  NoteField,
  NoteSize,
  TotalsField,
  WitnessField,
  WitnessSize,
} from './kernel.generated';
import { allocationsBy, type Point } from './timeline';

/** The final collections lie in this last moment of a recording. */
const FORCED_FROM = 0.99;

export function sweepFactsOf(kernel: HeapKernel, endsWithCollection: boolean): SweepFacts {
  const doubts = new Records(kernel, kernel.DOUBTS.value, DoubtSize.Bytes);
  return {
    now: heapTotalsOf(kernel)[TotalsField.AllocatedBytes],
    endsWithCollection,
    count: kernel.sweepCount(),
    firstStart: kernel.firstSweepStart(),
    lastStart: kernel.lastSweepStart(),
    reachOfOne: kernel.reachOfOneSweep(),
    reachOfTwo: kernel.reachOfTwoSweeps(),
    doubts: Array.from({ length: kernel.doubtCount() }, (_, at) => ({
      from: doubts.double(DoubtField.From, at),
      to: doubts.double(DoubtField.To, at),
    })),
  };
}

export function booksOf(kernel: HeapKernel, { now, endsWithCollection, doubts }: Sweeps): Books {
  const [sizes, small] = [kernel.SIZES.value, kernel.SMALL_SIZES.value];
  const end = endsWithCollection ? now : kernel.lastWholeSweepStart();
  const times = [
    ...new Float32Array(kernel.memory.buffer, kernel.PAGE_TIMES.value, kernel.pageCount()),
  ].filter((time) => time <= Math.fround(end));
  const accounts = new Records(kernel, kernel.PAGES.value, AccountSize.Bytes);
  const seriesOf = (field: AccountField, size: number): number[] => {
    let total = 0;
    return times.map(
      (_, page) => page && (total += accounts.integer(field, page * sizes + size) | 0),
    );
  };
  return {
    times: times.map((time) => time / now),
    sizes: Array.from({ length: sizes }, (_, size) => ({
      bytes: size < small ? 8 * size + 4 : 8 * small * 2 ** ((size - small) / 4),
      gained: seriesOf(AccountField.Gained, size),
      oldFrees: seriesOf(AccountField.OldFrees, size),
      sparedFrees: seriesOf(AccountField.SparedFrees, size),
    })),
    lastUsual: times.filter((time) => !endsWithCollection || time < FORCED_FROM * now).length - 1,
    isDamaged: doubts.length > 0,
  };
}

export function callsOf(kernel: HeapKernel, evidenceAddress: number): Calls {
  const calls = new Records(kernel, kernel.CALLS.value, CallSize.Bytes);
  const sites = new Records(kernel, evidenceAddress, EvidenceSize.Bytes);
  const length = kernel.callCount();
  return {
    times: new Float64Array(length).map((_, call) => calls.double(CallField.Time, call)),
    sites: new Int32Array(length).map((_, call) => calls.integer(CallField.Site, call)),
    watchedBlocks: (site) => sites.integer(EvidenceField.WatchedBlocks, site),
  };
}

function growthAt(kernel: HeapKernel, address: number): Growth {
  const growth = new Records(kernel, address);
  const time = growth.double(GrowthField.Time);
  const records = new Records(kernel, address + GrowthSize.Bytes, WitnessSize.Bytes);
  const witnesses = Array.from({ length: kernel.WITNESSES.value }, (_, at) => {
    const field = (name: WitnessField): number => records.integer(name, at);
    const site = field(WitnessField.Site);
    const isLive = kernel.isStillLive(
      field(WitnessField.AddressLow),
      field(WitnessField.AddressHigh),
      site,
      time,
    );
    return { site, size: field(WitnessField.Size), isLive: Boolean(isLive) };
  });
  return { time, site: growth.integer(GrowthField.Site), witnesses };
}

export function grownBlockAt(kernel: HeapKernel, address: number, birth: number): GrownBlock {
  const note = new Records(kernel, address);
  const doublings = note.integer(NoteField.Doublings);
  const growthBytes = GrowthSize.Bytes + kernel.WITNESSES.value * WitnessSize.Bytes;
  return {
    size: note.double(NoteField.Size),
    birth,
    doublings,
    wasRebuilt: note.integer(NoteField.WasRebuilt) !== 0,
    firstTime: note.double(NoteField.FirstTime),
    growths: Array.from({ length: Math.min(2, doublings) }, (_, age) =>
      growthAt(kernel, address + NoteSize.Bytes + age * growthBytes),
    ),
    thirdLastTime: doublings > 2 ? note.double(NoteField.ThirdLastTime) : undefined,
  };
}

/** What follows some censuses, added up: a count for each period, and then one for each size. */
function columnsOf({ memory, PERIODS, SIZES }: HeapKernel, addresses: readonly number[]): number[] {
  const length = PERIODS.value + SIZES.value;
  return addresses
    .map((address) => [...new Uint32Array(memory.buffer, address + CensusSize.Bytes, length)])
    .reduce((sums, counts) => sums.map((total, at) => total + counts[at]));
}

function nonZeroByIndex(counts: readonly number[]): Map<number, number> {
  const byIndex = new Map<number, number>();
  counts.forEach((count, index) => count > 0 && byIndex.set(index, count));
  return byIndex;
}

/** Reads the censuses that `countSurvivors` took. */
export class Censuses {
  readonly periods: Periods;
  /** The kernel's numbers of the periods that are not in doubt. */
  private readonly sound: number[];
  private readonly every: number[];
  private readonly sites: Records;

  constructor(
    private readonly kernel: HeapKernel,
    evidenceAddress: number,
    private readonly sweeps: Sweeps,
    points: readonly Point[],
  ) {
    this.sites = new Records(kernel, evidenceAddress, EvidenceSize.Bytes);
    const all = kernel.PERIODS.value;
    const startOf = (period: number): number => (period * sweeps.now) / all;
    this.every = Array.from({ length: all }, (_, period) => period);
    this.sound = this.every.filter(
      (period) =>
        !sweeps.doubts.some(({ from, to }) => startOf(period) <= to && startOf(period + 1) > from),
    );
    const periodsOf = (numbers: readonly number[]): Periods => {
      const countUpTo = (time: number): number =>
        numbers.filter((period) => startOf(period + 1) <= time + 0.5).length;
      return {
        start: numbers.map((period) => period / all),
        allocations: numbers.map(
          (period) =>
            allocationsBy(points, startOf(period + 1)) - allocationsBy(points, startOf(period)),
        ),
        judged: countUpTo(sweeps.horizon),
        spared: countUpTo(sweeps.nearHorizon),
        all,
      };
    };
    this.periods = {
      ...periodsOf(this.sound),
      withDoubtful: this.sound.length < all ? periodsOf(this.every) : undefined,
    };
  }

  largestDeadTableOf(sites: readonly number[]): number {
    return sites.reduce(
      (most, site) => Math.max(most, this.sites.double(EvidenceField.LargestDeadTable, site)),
      0,
    );
  }

  rebuiltBytesOf(sites: readonly number[]): number {
    const bytes = sites.map((site) => this.sites.double(EvidenceField.RebuiltBytes, site));
    return Math.max(0, sumOf(bytes));
  }

  /** Of some sites together. None if they have too few live blocks. */
  of(sites: readonly number[], shortLivedBlocks: number): Census | undefined {
    const ofSites = (field: EvidenceField): number[] =>
      sites.map((site) => this.sites.integer(field, site));
    const addresses = ofSites(EvidenceField.Census).filter(Boolean);
    if (addresses.length === 0) return undefined;
    const records = addresses.map((address) => new Records(this.kernel, address));
    const total = (field: CensusField): number =>
      sumOf(records.map((record) => record.double(field)));
    // What the last sweep spared, or two forced ones, has had no time to die.
    const { count, endsWithCollection } = this.sweeps;
    const telling = count - (endsWithCollection ? 3 : 1);
    const survivedBytes = total(CensusField.SurvivedBytes);
    const [sparedBytes, sparedBlocks] = [
      total(CensusField.SparedBytes),
      total(CensusField.SparedBlocks),
    ];
    const columns = columnsOf(this.kernel, addresses);
    const counts = columns.slice(0, this.every.length);
    return {
      sizes: nonZeroByIndex(columns.slice(this.every.length)),
      counts: this.sound.map((period) => counts[period]),
      countsWithDoubtful: counts,
      survivedBytes,
      largestSurvivor: Math.max(
        ...records.map((record) => record.double(CensusField.LargestSurvivor)),
      ),
      sparedBytes,
      sparedBlocks,
      meanSize: sparedBytes / (sparedBlocks || 1),
      pointers: sumOf(records.map((record) => record.integer(CensusField.Pointers))),
      lateDeaths: sumOf(ofSites(EvidenceField.LateDeaths)),
      // With no such sweep, any block that died might have been spared by one.
      sparedDeathsASweep:
        telling > 0 ? sumOf(ofSites(EvidenceField.SparedDeaths)) / telling : shortLivedBlocks,
    };
  }
}
