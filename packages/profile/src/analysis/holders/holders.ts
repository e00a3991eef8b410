import { compareText } from '../../model/functions';
import { inputsOf } from '../../model/inputs';
import { chooseMetric, totalOf } from '../../model/metrics';
import type { Frame, Metric, Profile } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';

/** A place where memory gathers. No two holders count the same object. */
export interface Holder {
  /** How a program would reach it, such as `package.loaded.shop.sessions`. */
  readonly path: string;
  /** What it retains in the Lua heap, less what the holders below it do. */
  readonly bytes: number;
  /** The same in objects. */
  readonly objects: number;
  /** Of the tuples that it pins. */
  readonly tupleBytes: number;
  /** What it is, such as `400,000 entries, each like {roles, user}`. A sum of snapshots does not say. */
  readonly holds?: string;
  /** The file and the line of a variable. */
  readonly at?: string;
  /** Another path that leads to it, and would have to be cut too. */
  readonly alsoHeldBy?: string;
  /** Whether other holders lie below it, so that it stands for the rest. */
  readonly isRest: boolean;
}

export interface PlacedHolder {
  readonly holder: Holder;
  readonly frame: Frame;
  readonly amount: number;
}

/** A place is a holder if this share of the whole gathers there. One that is above other holders needs more. */
const LEAST_SHARE = 0.005;
const LEAST_SHARE_OF_REST = 0.05;
const METRICS = ['retained_space', 'retained_objects', 'pinned_space'] as const;

export function sharedText(...paths: [string, string]): string {
  return `shared by ${paths.sort(compareText).join(' and ')}`;
}

/** Each stack, or the one that stands for it: in a sum of snapshots, a path may have a frame from each. */
function samePaths({ stacks, frames }: Profile): Int32Array {
  const first = new Map<string, number>();
  const same = new Int32Array(stacks.frame.length);
  stacks.frame.forEach((frame, stack) => {
    const key = `${same[stacks.parent[stack]]} ${frames[frame].name}`;
    if (!first.has(key)) first.set(key, stack);
    same[stack] = first.get(key) as number;
  });
  return same;
}

/**
 * The places where a snapshot's memory gathers, by `metric`, largest first. From the leaves upwards, an amount goes
 * to the first place at which enough of it has come together, and so to none of that place's ancestors.
 */
export function findHolders(profile: Profile, metric?: Metric): Holder[] {
  return placedHolders(profile, metric).map(({ holder }) => holder);
}

/** The holders, each with its frame and its amount of the metric. */
export function placedHolders(profile: Profile, metric?: Metric): PlacedHolder[] {
  const { stacks, frames, rows, values } = profile;
  const same = samePaths(profile);
  const sums = METRICS.map((name) => {
    const sum = new Float64Array(same.length);
    values[name]?.forEach((value, row) => (sum[same[rows.stack[row]]] += value));
    return sum;
  });
  const [bytes, objects, tupleBytes] = sums;
  const chosen = sums[METRICS.findIndex((name) => name === chooseMetric(profile, metric))] ?? bytes;
  const total = totalOf(profile, metric);
  const isOneSnapshot = inputsOf(profile).length === 1;

  const hasHolderBelow = new Uint8Array(same.length);
  const found: PlacedHolder[] = [];
  for (let stack = same.length - 1; stack >= 0; stack--) {
    const frame = frames[stacks.frame[stack]];
    const { name, holds, heldAt: at, alsoHeldBy, sharedWith } = frame;
    const parent = stacks.parent[stack] === NO_STACK ? NO_STACK : same[stacks.parent[stack]];
    const least = total * (hasHolderBelow[stack] ? LEAST_SHARE_OF_REST : LEAST_SHARE);
    const isHolder = chosen[stack] > least && (holds !== undefined || parent === NO_STACK);
    if (parent !== NO_STACK) hasHolderBelow[parent] ||= isHolder ? 1 : hasHolderBelow[stack];
    if (isHolder) {
      const path = sharedWith ? sharedText(name, sharedWith) : name;
      const amounts = {
        bytes: bytes[stack],
        objects: objects[stack],
        tupleBytes: tupleBytes[stack],
      };
      const described = { holds: (isOneSnapshot && holds) || undefined, at, alsoHeldBy };
      const holder = { path, ...amounts, ...described, isRest: hasHolderBelow[stack] === 1 };
      found.push({ holder, frame, amount: chosen[stack] });
    } else if (parent !== NO_STACK) for (const sum of sums) sum[parent] += sum[stack];
  }
  return found.sort((a, b) => b.amount - a.amount || compareText(a.holder.path, b.holder.path));
}

/**
 * Two snapshots with each value moved up to the nearest place that can be a holder in either. So what a container has
 * gained is one amount, and not one for its keys, its records and each of their fields.
 */
export function gatherAtHolders(before: Profile, after: Profile): [Profile, Profile] {
  const canHold = ({ holds }: Frame): boolean => holds !== undefined;
  const places = new Set(
    [...before.frames, ...after.frames].filter(canHold).map(({ name }) => name),
  );
  // Folded text of a snapshot says of no frame whether it can.
  if (![before, after].every(({ frames }) => frames.some(canHold))) return [before, after];
  function gather(profile: Profile): Profile {
    const { stacks, frames, rows } = profile;
    const place = new Int32Array(stacks.frame.length);
    stacks.parent.forEach((parent, stack) => {
      const stays = parent === NO_STACK || places.has(frames[stacks.frame[stack]].name);
      place[stack] = stays ? stack : place[parent];
    });
    return { ...profile, rows: { ...rows, stack: rows.stack.map((stack) => place[stack]) } };
  }
  return [gather(before), gather(after)];
}
