// Where each request, and each other fiber, spent its clock time.

import { inputsOf } from '../../model/inputs';
import { OR_RUNNING_FRAME } from '../../model/known-frames';
import { groupBy } from '../../model/lists';
import { locationsOf } from '../../model/locations';
import { valuesOf } from '../../model/metrics';
import type { Profile } from '../../model/profile';
import type { StackFrame, Sighting } from '../../model/provenance';
import { isTarantoolLua } from '../groups/modules';

/** What a fiber waits in, and the innermost line of the program's own Lua that has called it. */
export interface WaitPlace {
  readonly call: string;
  readonly caller?: StackFrame;
}

export interface Wait extends WaitPlace {
  readonly milliseconds: number;
  /** In up to this many of them it ran instead. From inside, a fiber is seen only between its runs. */
  readonly mayHaveRun: number;
}

/** A request, or the fibers that run one function. */
export interface Waiter {
  readonly name: string;
  /** The names of its fibers, the commonest first. */
  readonly fibers: readonly string[];
  readonly milliseconds: number;
  /** Those of them that it ran. */
  readonly running: number;
  /** Longest first. */
  readonly waits: readonly Wait[];
}

/** Fibers that stand in one place. */
export interface FiberGroup extends Omit<Sighting, 'fiber'> {
  readonly count: number;
  /** Whether only some were read, and stand for the rest. */
  readonly isEstimate: boolean;
  /** How many have each name, the commonest first. */
  readonly names: readonly { readonly name: string; readonly count: number }[];
}

const NO_FIBER = '[no fiber]';

export const isFromInside = (profile: Profile): boolean =>
  inputsOf(profile).some(({ engine }) => engine === 'jit.profile');

const isOwnLua = (location: StackFrame): boolean =>
  location.kind === 'lua' && !isTarantoolLua(location);

export function waitPlaceOf(stack: readonly StackFrame[]): WaitPlace {
  const at = stack.findLastIndex(isOwnLua);
  const below = stack.slice(at + 1).filter(({ kind }) => kind !== 'group');
  return { call: below.at(-1)?.name ?? '[unknown]', ...(at >= 0 && { caller: stack[at] }) };
}

/** Sums the items of each key, the largest first. */
function sumsBy<Item>(
  items: Iterable<Item>,
  keyOf: (item: Item) => string,
  amountOf: (item: Item) => number,
): { items: Item[]; sum: number }[] {
  return Array.from(groupBy(items, keyOf).values(), (some) => ({
    items: some,
    sum: some.reduce((sum, item) => sum + amountOf(item), 0),
  })).sort((a, b) => b.sum - a.sum);
}

/** The requests and the other fibers of a profile that has the metric `wall`, each the longest first. */
export function waitersOf(profile: Profile): { requests: Waiter[]; fibers: Waiter[] } {
  const { rows, frames, stacks, interval = inputsOf(profile)[0]?.interval ?? 0 } = profile;
  const [wall, samples] = [valuesOf(profile, 'wall'), profile.values.samples];
  const all = Array.from(wall.keys())
    .filter((row) => wall[row] > 0)
    .map((row) => {
      const stack = locationsOf(profile, rows.stack[row]);
      const isInDoubt = stack.at(-1)?.name === OR_RUNNING_FRAME.name;
      const [request, fiber] = [rows.request?.[row], rows.fiber?.[row] ?? ''];
      let root: string | undefined;
      for (let at = rows.stack[row]; at >= 0; at = stacks.parent[at])
        if (isOwnLua(frames[stacks.frame[at]])) root = frames[stacks.frame[at]].name;
      const running = Math.min(wall[row], (samples?.[row] ?? 0) * interval);
      const name = request || root || fiber.replace(/\d+/g, 'N') || NO_FIBER;
      return {
        name,
        request,
        fiber,
        running,
        waiting: wall[row] - running,
        mayHaveRun: isInDoubt ? wall[row] : 0,
        place: waitPlaceOf(isInDoubt ? stack.slice(0, -1) : stack),
      };
    });
  const totalOf = (some: typeof all, field: 'running' | 'mayHaveRun'): number =>
    some.reduce((sum, each) => sum + each[field], 0);
  const waiters = (some: typeof all): Waiter[] =>
    sumsBy(
      some,
      ({ name }) => name,
      ({ running, waiting }) => running + waiting,
    ).map(({ items, sum }) => ({
      name: items[0].name,
      fibers: sumsBy(
        items,
        ({ fiber }) => fiber,
        ({ waiting }) => waiting,
      ).flatMap((each) => each.items[0].fiber || []),
      milliseconds: sum,
      running: totalOf(items, 'running'),
      waits: sumsBy(
        items,
        ({ place }) => `${place.call}\n${place.caller?.name}`,
        ({ waiting }) => waiting,
      )
        .filter((each) => each.sum > 0)
        .map((each) => ({
          ...each.items[0].place,
          milliseconds: each.sum,
          mayHaveRun: totalOf(each.items, 'mayHaveRun'),
        })),
    }));
  return {
    requests: waiters(all.filter(({ request }) => request)),
    fibers: waiters(all.filter(({ request }) => !request)),
  };
}

/** The fibers that stood still all through, with equal stacks together, the largest group first. */
export function stillFibersOf(profile: Profile): FiberGroup[] {
  const all = inputsOf(profile).flatMap(({ stillFibers = [] }) => stillFibers);
  const countOf = ({ count }: (typeof all)[number]): number => count;
  return sumsBy(all, ({ stack }) => stack.map(({ name }) => name).join('\n'), countOf).map(
    ({ items, sum }) => ({
      count: Math.round(sum),
      isEstimate: items.some(({ count, read }) => count > read),
      names: sumsBy(items, ({ fiber }) => fiber, countOf)
        .map((each) => ({ name: each.items[0].fiber, count: Math.round(each.sum) }))
        .filter(({ name }) => name),
      request: items[0].request,
      stack: items[0].stack,
    }),
  );
}
