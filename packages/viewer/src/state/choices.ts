import { VM_STATES } from '@ljprof/base';
import {
  chosenInfo,
  groupingLabels,
  metricsOf,
  type Profile,
  samplesWithCallers,
} from '@ljprof/profile';
import { intervalOf } from '@ljprof/views';
import type { Choices } from './view';

/** Those that tell some rows from others. */
function labelsOf(sides: readonly Profile[]): string[] {
  return groupingLabels(sides[0].rows).filter((label) => {
    const columns = sides.map(({ rows }) => Array.from(rows[label] ?? []));
    return sides.every(({ rows }) => rows[label]) && new Set(columns.flat()).size > 1;
  });
}

/** What both sides of a comparison have. */
export function choicesOf(
  profile: Profile,
  baseline: Profile | undefined,
  absolute?: boolean,
): Choices {
  const sides = baseline ? [profile, baseline] : [profile];
  const hasStates = sides.every(({ rows }) => rows.state || rows.stack.length === 0);
  const states = new Set(sides.flatMap(({ rows }) => [...new Set(rows.state)]));
  const applied = new Map(profile.filters?.map(({ option, value }) => [option, value]));
  const { subject } = chosenInfo(profile);
  return {
    metrics: metricsOf(profile).filter((metric) => sides.every(({ values }) => values[metric])),
    states: VM_STATES.filter((state) => hasStates && states.has(state)),
    labels: labelsOf(sides).filter((label) => label !== applied.get('by')),
    hasLines:
      subject === 'function' && !applied.has('lines') && sides.every(({ stacks }) => stacks.line),
    hasLanguages: subject !== 'holder',
    canEstimate:
      !applied.has('callers') &&
      sides.some((side) => side.rows.callers && samplesWithCallers(side, 'unknown') > 0),
    canShowTime: intervalOf(profile, { baseline, absolute }) !== undefined,
  };
}
