import { ensurePrintable, formatPlural, printable } from '@ljprof/base';
import { cannotMeasure, inputsOf, type Profile } from '@ljprof/profile';
import type { Graph } from '../graph/graph';
import type { WriterOptions } from '../options';

/** What a profile is called in a heading. */
export function nameOf(profile: Profile): string {
  const inputs = inputsOf(profile);
  if (inputs.length === 0) return 'Folded stacks';
  if (inputs.length === 1) return ensurePrintable(inputs[0].name);
  const [{ format }] = inputs;
  const isUniform =
    (format === 'dump' || format === 'recording') &&
    inputs.every((input) => input.format === format);
  return formatPlural(inputs.length, isUniform ? format : 'input');
}

export function titleOf(profile: Profile, { title, baseline }: WriterOptions): string {
  if (title !== undefined) return printable(title);
  return baseline ? `${nameOf(baseline)} → ${nameOf(profile)}` : nameOf(profile);
}

/** The inputs of each side that is a merge, since its heading only counts them. */
export function mergedInputs(
  profile: Profile,
  baseline?: Profile,
): { title: string; names: string[] }[] {
  const sides = baseline
    ? { 'Before is a merge': baseline, 'After is a merge': profile }
    : { 'A merge': profile };
  return Object.entries(sides)
    .map(([what, side]) => ({
      title: `${what} of ${nameOf(side)}`,
      names: inputsOf(side).map(({ name }) => ensurePrintable(name)),
    }))
    .filter(({ names }) => names.length > 1);
}

/** Why a graph has no boxes. `profile` is as it was before any of the page's filters. */
export function emptyMessageOf(
  profile: Profile,
  { metric, label, subject, before }: Graph,
): string {
  const { rows } = profile;
  if (before)
    return before.comparison.inconclusive.length > 0
      ? 'Not conclusive.'
      : 'Both profiles are empty.';
  if (rows.stack.length === 0) {
    return `This profile is empty: it has no ${subject === 'site' ? 'allocations' : 'samples'}.`;
  }
  if (cannotMeasure(profile, metric)) {
    const isShort = profile.leaks?.recordings.some(({ cause }) => cause === 'sweeps');
    return `Not conclusive: ${isShort ? 'too short' : 'too little was judged'} to tell what outlives the collector.`;
  }
  return `${label}: none.`;
}
