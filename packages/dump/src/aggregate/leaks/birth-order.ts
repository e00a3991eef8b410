// The suspects' blocks in the order of their births, which shows whose are born together.
import { withRoom, sumOf } from '@ljprof/base';
import type { Accused } from './judge-sites';

/** Each column has a value for each block, from the first born to the last. */
export interface OrderedBlocks {
  /** The index of its suspect. */
  readonly members: Int32Array;
  /** The bytes that were allocated before it, less those of the suspects' own blocks. */
  readonly garbage: Float64Array;
}

/** Of each suspect, the first periods that have its blocks are read. Births are most exact early on. */
const PERIODS_TO_READ = 12;
const MOST_BLOCKS = 500_000;
/** Two sites that meet in fewer bursts may do so by chance. */
const FEWEST_BURSTS = 4;
const LEAST_SHARE_OF_BURSTS = 0.8;

/** Takes the kernel's list of spared blocks. Times are in bytes allocated. */
export class BirthOrder {
  private readonly memberOfSite = new Map<number, number>();
  private readonly isRead: boolean[] = [];
  private count = 0;
  private members = new Int32Array(64);
  private sizes = new Float64Array(64);
  private births = new Float64Array(64);
  private periodLength = Infinity;

  constructor(suspects: readonly Accused[], now: number) {
    const blocksIn: number[] = [];
    suspects.forEach(({ suspect, place: { sites, census } }, member) => {
      if (suspect.shape !== 'blocks' || !census) return;
      const counts = census.countsWithDoubtful;
      for (const site of sites) this.memberOfSite.set(site, member);
      this.periodLength = now / counts.length;
      counts.forEach((count, period) => (blocksIn[period] = (blocksIn[period] ?? 0) + count));
      [...counts.keys()]
        .filter((period) => counts[period] > 0 && (period + 1) / counts.length > suspect.from)
        .slice(0, PERIODS_TO_READ)
        .forEach((period) => (this.isRead[period] = true));
    });
    let room = MOST_BLOCKS;
    this.isRead = this.isRead.map((_, period) => (room -= blocksIn[period]) + blocksIn[period] > 0);
  }

  add(site: number, size: number, birth: number): void {
    if (!this.isRead[Math.floor(birth / this.periodLength)]) return;
    const member = this.memberOfSite.get(site);
    if (member === undefined) return;
    const block = this.count++;
    (this.members = withRoom(this.members, this.count))[block] = member;
    (this.sizes = withRoom(this.sizes, this.count))[block] = size;
    (this.births = withRoom(this.births, this.count))[block] = birth;
  }

  finish(): OrderedBlocks {
    const { count, members, sizes, births } = this;
    const order = new Int32Array(count).map((_, block) => block);
    order.sort((a, b) => births[a] - births[b]);
    const garbage = new Float64Array(count);
    let [total, end] = [0, 0];
    order.forEach((block, at) => {
      garbage[at] = total += Math.max(0, births[block] - end);
      end = births[block] + sizes[block];
    });
    return { members: order.map((block) => members[block]), garbage };
  }
}

/** For each suspect, the one among some others whose block is most often the latest before its own. */
export function forerunners(
  { members }: OrderedBlocks,
  isCandidate: (member: number) => boolean,
): Map<number, number> {
  const votes = new Map<number, Map<number, number>>();
  let latest: number | undefined;
  for (const member of members) {
    if (latest !== undefined && latest !== member) {
      const own = votes.get(member) ?? new Map<number, number>();
      votes.set(member, own.set(latest, (own.get(latest) ?? 0) + 1));
    }
    if (isCandidate(member)) latest = member;
  }
  return new Map(
    Array.from(votes, ([member, own]) => [member, [...own].sort((a, b) => b[1] - a[1])[0][0]]),
  );
}

/** The wait that a random moment is most likely to fall in: half of the time passes in longer ones. */
function usualWait(waits: readonly number[]): number {
  let half = sumOf(waits) / 2;
  return [...waits].sort((a, b) => b - a).find((wait) => (half -= wait) <= 0) ?? 0;
}

/** Whether the blocks of two suspects come in the same bursts. Leaks with different rates, or at different moments, do not. */
export function areBornTogether(
  { members, garbage }: OrderedBlocks,
  first: number,
  second: number,
): boolean {
  const both: number[] = [];
  members.forEach((member, block) => (member === first || member === second) && both.push(block));
  const waits = both.slice(1).map((block, at) => garbage[block] - garbage[both[at]]);
  const longestInBurst = usualWait(waits) / 2;
  let [bursts, shared, isShared] = [0, 0, false];
  waits.forEach((wait, at) => {
    if (wait <= longestInBurst) {
      isShared ||= members[both[at]] !== members[both[at + 1]];
      return;
    }
    bursts++;
    shared += Number(isShared);
    isShared = false;
  });
  return shared >= Math.max(FEWEST_BURSTS, LEAST_SHARE_OF_BURSTS * bursts);
}
