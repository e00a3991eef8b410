import { compareText } from '../../model/functions';
import { CALLERS_UNKNOWN_FRAME, ESTIMATED_CALLERS_FRAME, isFrame } from '../../model/known-frames';
import { valuesOf } from '../../model/metrics';
import type { Frame, Metric, Profile } from '../../model/profile';
import { groupOf } from '../../transform/root-at-label';
import { topFunctions } from '../tree/call-tree';
import { fileOf, type Home, Modules, type Origin } from './modules';

/** What totals can be given by: the code's `file` or `module`, or a label such as `request`. */
export type Grouping = string;

export interface GroupTotal {
  readonly name: string;
  readonly origin?: Origin;
  /** The value of the stacks that end in it. The selves of all groups add up to the profile. */
  readonly self: number;
  /** The value of the stacks that run through it, each counted once. */
  readonly total: number;
}

/** These stand above code, and are in no file. */
function isMark(frame: Frame): boolean {
  const isKnown = (known: Frame): boolean => isFrame(frame, known);
  return frame.kind === 'group' || [CALLERS_UNKNOWN_FRAME, ESTIMATED_CALLERS_FRAME].some(isKnown);
}

function totalsByHome(profile: Profile, by: 'file' | 'module', metric?: Metric): GroupTotal[] {
  const modules = by === 'module' ? new Modules(profile.frames) : undefined;
  const homes = new Map<string, Home>();
  // Each frame is named after its home, so that a function's total is a home's.
  const frames = profile.frames.map((frame): Frame => {
    if (isMark(frame)) return { kind: 'group', name: '' };
    const home = modules?.of(frame) ?? fileOf(frame);
    const name = `${home.origin} ${home.name}`;
    homes.set(name, home);
    return { kind: 'vm', name };
  });
  return topFunctions({ ...profile, frames }, metric).map(({ frame, self, total }) => ({
    ...(homes.get(frame.name) as Home),
    self,
    total,
  }));
}

function totalsByLabel(profile: Profile, by: string, metric?: Metric): GroupTotal[] {
  const sums = new Map<string, number>();
  valuesOf(profile, metric).forEach((value, row) => {
    const name = groupOf(profile, by, row);
    sums.set(name, (sums.get(name) ?? 0) + value);
  });
  return Array.from(sums, ([name, sum]) => ({ name, self: sum, total: sum }));
}

/** Each group that has a value, by self value, largest first. */
export function totalsBy(profile: Profile, by: Grouping, metric?: Metric): GroupTotal[] {
  const totals =
    by === 'file' || by === 'module'
      ? totalsByHome(profile, by, metric)
      : totalsByLabel(profile, by, metric);
  return totals
    .filter(({ total }) => total > 0)
    .sort((a, b) => b.self - a.self || b.total - a.total || compareText(a.name, b.name));
}
