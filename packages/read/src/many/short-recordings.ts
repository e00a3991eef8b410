import type { Warning } from '@ljprof/base';
import { groupBy, type Profile } from '@ljprof/profile';

const MOST_NAMES = 3;

export function someNames(inputs: readonly { name: string }[]): string {
  const names = inputs.slice(0, MOST_NAMES).map(({ name }) => name);
  const more = inputs.length - names.length;
  return names.join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** A folder of windows may say the same thing thousands of times. */
function withoutRepeats(warnings: readonly Warning[]): Warning[] {
  const groups = groupBy(warnings, ({ code, message }) => `${code} ${message}`);
  return [...groups.values()].flatMap((group) =>
    group.length <= MOST_NAMES
      ? group
      : { ...group[0], source: someNames(group.map(({ source = '' }) => ({ name: source }))) },
  );
}

/** The warnings of a sum, with one for all the recordings in it that add nothing to `survived_space`. */
export function warningsOfSum({ warnings, leaks }: Profile): Warning[] {
  const short = leaks?.recordings.filter(({ conclusive }) => !conclusive) ?? [];
  const others = withoutRepeats(warnings.filter(({ code }) => code !== 'inconclusive'));
  if (short.length === 0) return others;
  const fault = short.some(({ cause }) => cause === 'damage')
    ? 'too short or damaged'
    : 'too short';
  const message = `${fault} to tell a leak from garbage, and so left out of survived_space: ${someNames(short)}`;
  return [{ code: 'inconclusive', message }, ...others];
}
