import { groupBy, NO_STACK, pathTo, type Profile } from '@ljprof/profile';
import type { Tally } from './tally';

const MOST_STALLS = 100;
/** A turn that is still going on at the end has no `stall` line, and counts as one from this many milliseconds. */
const SHORTEST_STALL = 50;
const LEAST_CPU_SHARE = 0.1;
/** Times are written to a tenth of a millisecond. */
const ROUNDING = 0.15;

/** Some milliseconds of a turn of the event loop, which ended at `time`. */
interface Part {
  readonly row: number;
  readonly time: number;
  readonly milliseconds: number;
  /** Those of them for which the thread ran. */
  readonly cpu: number;
}

interface Turn {
  readonly from: number;
  readonly parts: Part[];
}

export interface FoundStall {
  /** In milliseconds since the start. One that began before the recording has a negative `from`. */
  readonly from: number;
  readonly to: number;
  readonly hasEnded: boolean;
  readonly cpu: number;
  readonly millisecondsByRow: ReadonlyMap<number, number>;
}

/** Gives each stall the samples that fell in it, and keeps the longest. */
export class StallFinder {
  count = 0;
  private longest: FoundStall[] = [];
  /** In the process, a stall is noticed only after the next turn has begun, so the last two are kept. */
  private turns: Turn[] = [];

  constructor(private readonly tally: Tally) {}

  /** `from` is when the part's turn began. */
  add(from: number, part: Part): void {
    let turn = this.turns.find((each) => Math.abs(each.from - from) < ROUNDING);
    if (!turn) this.turns = [...this.turns.slice(-1), (turn = { from, parts: [] })];
    turn.parts.push(part);
  }

  /** The stall's time in the recording is divided as that of its samples is. */
  take(from: number, to: number, hasEnded = true): void {
    const isInside = (turn: Turn): boolean =>
      turn.from > from - ROUNDING && turn.from < to - ROUNDING;
    const parts = this.turns.filter(isInside).flatMap((turn) => turn.parts);
    this.turns = this.turns.filter((turn) => !isInside(turn));
    const scale =
      (to - Math.max(from, 0)) / parts.reduce((sum, part) => sum + part.milliseconds, 0);
    const millisecondsByRow = new Map<number, number>();
    let time = Math.max(from, 0);
    for (const { row, milliseconds } of scale > 0 && scale < Infinity ? parts : []) {
      this.tally.add(row, time, milliseconds * scale);
      time += milliseconds * scale;
      millisecondsByRow.set(row, (millisecondsByRow.get(row) ?? 0) + milliseconds * scale);
    }
    this.count++;
    const cpu = parts.reduce((sum, part) => sum + part.cpu, 0);
    if (this.longest.push({ from, to, hasEnded, cpu, millisecondsByRow }) === 2 * MOST_STALLS)
      this.keepLongest();
  }

  /** Longest first. `isLastTurnOpen` says that a turn without a `stall` line may not have ended. */
  finish(isLastTurnOpen: (lastSeen: number) => boolean): FoundStall[] {
    const last = this.turns.at(-1);
    const seen = last?.parts.at(-1)?.time ?? 0;
    if (last && seen - last.from >= SHORTEST_STALL && isLastTurnOpen(seen))
      this.take(last.from, seen, false);
    this.keepLongest();
    return this.longest;
  }

  private keepLongest(): void {
    this.longest.sort((a, b) => b.to - b.from - (a.to - a.from)).splice(MOST_STALLS);
  }
}

/**
 * The commonest stack of a stall, with a row that has it, and its share of the time. Native code is seldom twice
 * in one place, so this is the commonest line of Lua, and then whatever has most of the time below that.
 */
export function commonestStack(
  profile: Pick<Profile, 'frames' | 'stacks' | 'rows'>,
  { from, to, cpu, millisecondsByRow }: FoundStall,
): { row: number; stack: number; share: number } | undefined {
  const { frames, stacks, rows } = profile;
  // Code that has kept running is the cause, even if a busy machine has made it slower.
  const isWork = cpu > LEAST_CPU_SHARE * (to - Math.max(from, 0));
  const isStarved = (row: number): boolean =>
    isWork && frames[stacks.frame[rows.stack[row]]].name === '[waiting for a core]';
  const placed = [...millisecondsByRow].filter(
    ([row]) => !isStarved(row) || stacks.parent[rows.stack[row]] !== NO_STACK,
  );
  const all = placed
    .map(([row, milliseconds]) => {
      const path = pathTo(profile, rows.stack[row]).slice(0, isStarved(row) ? -1 : undefined);
      const depth = Math.max(
        0,
        path.findLastIndex((stack) => frames[stacks.frame[stack]].kind === 'lua'),
      );
      return { row, milliseconds, path, depth };
    })
    .sort((a, b) => b.milliseconds - a.milliseconds);
  const sum = (some: typeof all): number =>
    some.reduce((total, each) => total + each.milliseconds, 0);
  const heaviest = (some: typeof all, keyOf: (each: (typeof all)[number]) => unknown): typeof all =>
    [...groupBy(some, keyOf).values()].sort((a, b) => sum(b) - sum(a))[0];
  if (all.length === 0) return undefined;

  let group = heaviest(all, ({ path, depth }) => path[depth]);
  const [milliseconds, leaf] = [
    sum(group),
    heaviest(group, ({ path }) => stacks.frame[path[path.length - 1]]),
  ];
  const share = milliseconds / sum(all);
  let { depth } = group[0];
  // A blocking call counts as that, however many ways lead to it.
  const innermost = leaf[0].path[leaf[0].path.length - 1];
  if (frames[stacks.frame[innermost]].kind === 'vm' && sum(leaf) > milliseconds / 2)
    return { row: leaf[0].row, stack: innermost, share };
  for (;;) {
    const deeper = heaviest(group, ({ path }) => path[depth + 1]);
    if (deeper[0].path[depth + 1] === undefined || sum(deeper) <= milliseconds / 2) break;
    [group, depth] = [deeper, depth + 1];
  }
  return { row: group[0].row, stack: group[0].path[depth], share };
}
