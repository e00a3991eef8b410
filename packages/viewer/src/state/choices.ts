import { VM_STATES } from '@ljprof/base';
import { metricsOf, type Profile, samplesWithCallers } from '@ljprof/profile';
import { intervalOf } from '@ljprof/views';
import type { Choices } from './view';

/** What both sides of a comparison have. */
export function choicesOf(
  profile: Profile,
  baseline: Profile | undefined,
  absolute?: boolean,
): Choices {
  const sides = baseline ? [profile, baseline] : [profile];
  const hasStates = sides.every(({ rows }) => rows.state || rows.stack.length === 0);
  const states = new Set(sides.flatMap(({ rows }) => [...new Set(rows.state)]));
  const isEstimated = profile.filters?.some(({ option }) => option === 'callers');
  return {
    metrics: metricsOf(profile).filter((metric) => sides.every(({ values }) => values[metric])),
    states: VM_STATES.filter((state) => hasStates && states.has(state)),
    canEstimate:
      !isEstimated &&
      sides.some((side) => side.rows.callers && samplesWithCallers(side, 'unknown') > 0),
    canShowTime: intervalOf(profile, { baseline, absolute }) !== undefined,
  };
}
