import { NOT_FOUND } from '@ljprof/base';
import { compareFunctions, numberFunctions } from '../../model/functions';
import { valuesOf } from '../../model/metrics';
import type { Frame, Metric, Profile } from '../../model/profile';

export interface SelfTotal {
  readonly frame: Frame;
  readonly self: number;
}

/**
 * The `most` functions or sites with the largest self values, largest first. It needs no tree, and
 * sorts only what it gives, so it suits a memory profile with a million sites.
 */
export function siteTotals(profile: Profile, metric?: Metric, most = Infinity): SelfTotal[] {
  const { frames, ofFrame } = numberFunctions(profile.frames);
  const { stacks, rows } = profile;
  const values = valuesOf(profile, metric);
  const sums = new Float64Array(frames.length);
  for (let row = 0; row < values.length; row++) {
    if (values[row] === 0) continue;
    const site = ofFrame[stacks.frame[rows.stack[row]]];
    if (site !== NOT_FOUND) sums[site] += values[row];
  }

  const isBefore = (a: SelfTotal, b: SelfTotal): number =>
    b.self - a.self || compareFunctions(a.frame, b.frame);
  const top: SelfTotal[] = [];
  let worst: SelfTotal | undefined;
  for (let at = 0; at < sums.length; at++) {
    if (sums[at] <= 0 || (worst && sums[at] < worst.self)) continue;
    const total = { frame: frames[at], self: sums[at] };
    if (worst && isBefore(total, worst) > 0) continue;
    if (top.push(total) < 2 * most) continue;
    top.sort(isBefore).length = most;
    worst = top[most - 1];
  }
  return top.sort(isBefore).slice(0, most);
}
