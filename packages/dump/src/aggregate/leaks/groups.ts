// One leaked object is often many blocks from many sites, most of them in C or in Tarantool's own Lua.
// They make one suspect, which the program's line leads. One request may have several leaks, so the
// blocks of two functions of the program, or of two tables, are never taken for one.
import { type Frame, isInProgram, type SuspectSite } from '@ljprof/profile';
import { areBornTogether, forerunners, type OrderedBlocks } from './birth-order';
import type { Accused } from './judge-sites';
import { areInOneFunction } from './keepers';

/** Past this many suspects, which no program has, only their keepers join them. */
const MOST_COMPARED = 1000;

class Groups {
  /** The members of one group share one list. */
  readonly ofMember: number[][];
  /** For each member, the line that keeps its blocks, or else the line of the program that they are made for or by. */
  readonly owners: readonly (Frame | undefined)[];

  constructor(
    private readonly members: readonly Accused[],
    private readonly frames: readonly Frame[],
  ) {
    this.ofMember = members.map((_, member) => [member]);
    this.owners = members.map(({ suspect, keeper }) => {
      const frame = frames[keeper?.site ?? suspect.caller ?? suspect.frame];
      return keeper || isInProgram(frame) ? frame : undefined;
    });
  }

  /** Then no two may join, which saves comparing each pair. */
  get haveEachTheirOwnFile(): boolean {
    return new Set(this.owners.flatMap((owner) => owner?.file ?? [])).size === this.owners.length;
  }

  haveOneKeeper(a: number, b: number): boolean {
    const [first, second] = [this.members[a].keeper, this.members[b].keeper];
    if (!first || !second) return false;
    return first.table === second.table || this.frames[first.site] === this.frames[second.site];
  }

  haveOneFunction(a: number, b: number): boolean {
    const first = this.owners[a];
    const second = this.owners[b];
    if (!first || !second) return false;
    // A function that is written on one line shares it with the function round it.
    return (
      areInOneFunction(first, second) || (first.file === second.file && first.line === second.line)
    );
  }

  mayJoin(a: number, b: number): boolean {
    const { ofMember, owners, members } = this;
    const agree = (x: number, y: number): boolean =>
      members[x].keeper && members[y].keeper
        ? this.haveOneKeeper(x, y)
        : this.haveOneFunction(x, y);
    return (
      ofMember[a] !== ofMember[b] &&
      ofMember[a].every((x) => !owners[x] || ofMember[b].every((y) => !owners[y] || agree(x, y)))
    );
  }

  mayJoinAny(some: readonly number[], others: readonly number[]): boolean {
    const [first, second] = [some, others].map((members) => [
      ...new Set(members.map((member) => this.ofMember[member][0])),
    ]);
    return first.some((a) => second.some((b) => this.mayJoin(a, b)));
  }

  join(a: number, b: number): void {
    if (this.ofMember[a] === this.ofMember[b]) return;
    const all = [...this.ofMember[a], ...this.ofMember[b]];
    for (const member of all) this.ofMember[member] = all;
  }
}

function findGroups(
  members: readonly Accused[],
  blocks: () => OrderedBlocks,
  frames: readonly Frame[],
): number[][] {
  const groups = new Groups(members, frames);
  const all = [...members.keys()].filter((member) => members[member].suspect.shape === 'blocks');
  const frameOf = (member: number): Frame => frames[members[member].suspect.frame];
  const kept = all.filter((member) => members[member].keeper);
  for (const member of kept)
    groups.join(member, kept.find((other) => groups.haveOneKeeper(member, other)) as number);
  members.forEach(({ suspect, kept: sites }, table) => {
    // A site that makes blocks of its own may only be where the registry happened to grow.
    if (suspect.shape !== 'table' || sites.length === 0) return;
    const isPutIn = (member: number): boolean =>
      sites.some((site) => members[member].place.sites.includes(site));
    const isNear = (member: number): boolean =>
      sites.some((site) => areInOneFunction(frames[site], frameOf(member)));
    const member = all.find(isPutIn) ?? all.find(isNear);
    if (member !== undefined) groups.join(table, member);
  });
  if (all.length > MOST_COMPARED || groups.haveEachTheirOwnFile) return groups.ofMember;

  const joinIfTogether = (a: number, b: number): void => {
    if (groups.mayJoin(a, b) && areBornTogether(blocks(), a, b)) groups.join(a, b);
  };
  // There may be half a million births, and the suspects of one function have the same candidates.
  const known = new Map<string, ReturnType<typeof forerunners>>();
  const joinForerunners = (some: number[], isCandidate: (member: number) => boolean): void => {
    const others = [...members.keys()].filter(isCandidate);
    if (!groups.mayJoinAny(some, others)) return;
    const candidates = members.map((_, member) => isCandidate(member));
    const key = others.join();
    const before = known.get(key) ?? forerunners(blocks(), (member) => candidates[member]);
    known.set(key, before);
    for (const member of some) joinIfTogether(before.get(member) ?? member, member);
  };
  const isOwned = (member: number): boolean => groups.owners[member] !== undefined;
  const ownerless = all.filter((member) => !isOwned(member));
  const called = all.filter((member) => members[member].suspect.caller !== undefined);
  for (const member of called)
    groups.join(member, called.find((other) => groups.haveOneFunction(member, other)) as number);
  joinForerunners(ownerless, isOwned);
  joinForerunners(ownerless, () => true);
  joinForerunners(all.filter(isOwned), () => true);
  for (const member of all.filter((own) => isInProgram(frameOf(own)))) {
    joinForerunners([member], (other) => groups.haveOneFunction(member, other));
    const callee = called.find((other) => groups.haveOneFunction(member, other));
    if (callee !== undefined) joinIfTogether(member, callee);
  }

  // The same lines are charged to a trace once they are compiled, and so at other times.
  for (const trace of all.filter((member) => frameOf(member).kind === 'trace')) {
    const others = all.filter(
      (other) => groups.haveOneFunction(trace, other) && groups.mayJoin(trace, other),
    );
    const isPlain = others.every((other) => groups.ofMember[other] === groups.ofMember[others[0]]);
    if (others.length > 0 && isPlain) groups.join(trace, others[0]);
  }
  return groups.ofMember;
}

/**
 * The same suspects, each with the leader of its group if that is another. `blocks` walks the whole
 * heap, so it is called only where two suspects may be one leak.
 */
export function groupSuspects(
  members: readonly Accused[],
  blocks: () => OrderedBlocks,
  frames: readonly Frame[],
): SuspectSite[] {
  const rankOf = ({ frame, keeper, caller, shape }: SuspectSite): number =>
    8 * Number(isInProgram(frames[frame])) +
    4 * Number(keeper !== undefined) +
    2 * Number(caller !== undefined) +
    Number(shape === 'blocks');
  return findGroups(members, blocks, frames).map((group, member) => {
    const { suspect } = members[member];
    const [leader] = group
      .map((other) => members[other].suspect)
      .sort((a, b) => rankOf(b) - rankOf(a) || b.bytes - a.bytes || a.frame - b.frame);
    return leader === suspect ? suspect : { ...suspect, leader: leader.frame };
  });
}
