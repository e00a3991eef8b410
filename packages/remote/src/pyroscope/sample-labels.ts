// Pyroscope makes a series of every set of labels that a sample has, and allows a tenant 5,000 of them.

import { labelNames, type Profile, valuesOf } from '@ljprof/profile';

/** There are nine VM states, and three kinds of callers. Fibers and requests have any number of names. */
const FEW_VALUES = ['state', 'callers'];
export const MOST_INSTANCES = 100;
export const OTHER_INSTANCES = '[others]';

function busiestInstances(profile: Profile, instances: readonly string[]): Set<string> {
  const totals = new Map<string, number>();
  valuesOf(profile).forEach((value, row) =>
    totals.set(instances[row], (totals.get(instances[row]) ?? 0) + value),
  );
  const ranked = [...totals].sort((a, b) => b[1] - a[1]);
  return new Set(ranked.slice(0, MOST_INSTANCES).map(([name]) => name));
}

/** A profile with only the labels that have few values, and with none of those that the whole push is `given`. */
export function withFewLabels(profile: Profile, given: readonly string[]): Profile {
  const dropped = labelNames(profile.rows).filter(
    (name) => given.includes(name) || !(FEW_VALUES.includes(name) || name === 'instance'),
  );
  const rows = { ...profile.rows };
  for (const name of dropped) if (name !== 'state') delete rows[name];
  if (rows.instance) {
    const kept = busiestInstances(profile, rows.instance);
    rows.instance = rows.instance.map((name) => (kept.has(name) ? name : OTHER_INSTANCES));
  }
  return { ...profile, rows };
}
