// Shares cannot show that all work has doubled. The whole for each second, or each request, can.
import { sumOf } from '@ljprof/base';
import { inputsOf, isComplete } from '../../model/inputs';
import { metricInfo } from '../../model/metrics';
import type { Metric, Profile } from '../../model/profile';
import type { Pair } from './noise';

/** The whole of each side for each second or request: milliseconds of CPU, or what was allocated. */
export interface Rate {
  /** A second is one of a single server's recording, so a sum gives its servers' mean. */
  readonly per: 'second' | 'request';
  /** The rate in the earlier profile. */
  readonly before: number;
  /** The rate in the later profile. */
  readonly after: number;
  /** Whether chance can explain the difference. */
  readonly noise: boolean;
}

/** For how many seconds or requests a profile was recorded; NaN or 0 if that is not known. */
function exposureOf(profile: Profile, per: Rate['per']): number {
  const { order } = profile;
  const inputs = inputsOf(profile);
  if (!isComplete(profile)) return NaN;
  if (order && (order.from > 0 || order.to < order.length)) {
    const isTimed = per === 'second' && order.axis === 'clock' && inputs.length === 1;
    return isTimed ? (order.to - order.from) / 1000 : NaN;
  }
  return sumOf(
    Float64Array.from(inputs, ({ duration = NaN, requests = NaN }) =>
      per === 'second' ? duration / 1000 : requests,
    ),
  );
}

/** The rates that both sides know. `isNoise` judges the two sums, had they come at one rate. */
export function ratesOf(
  sides: { readonly before: Profile; readonly after: Profile },
  metric: Metric,
  whole: Pair,
  isNoise: (exposure: Pair) => boolean,
): Rate[] {
  if (metricInfo(sides.after, metric).adds !== 'flow') return [];
  return (['second', 'request'] as const).flatMap((per) => {
    const exposure = { before: exposureOf(sides.before, per), after: exposureOf(sides.after, per) };
    const [before, after] = (['before', 'after'] as const).map((side) => {
      const unit = metric === 'samples' ? (sides[side].interval ?? NaN) : 1;
      return (whole[side] * unit) / exposure[side];
    });
    const isKnown = [before, after].every((rate) => rate > 0 && rate < Infinity);
    return isKnown ? { per, before, after, noise: isNoise(exposure) } : [];
  });
}
