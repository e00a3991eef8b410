// Filters that are valid, and yet cannot be what was meant.
import { printable, type VmState, type Warning } from '@ljprof/base';
import type { Profile } from '../../model/profile';
import { type FrameView, type FilterPatterns, patternText } from './filter-options';

function noMatch(message: string): Warning {
  return { code: 'no-match', message };
}

export function nothingLeft(patterns: FilterPatterns, states: readonly VmState[]): Warning {
  return noMatch(
    patterns.length === 0
      ? `no sample is in the state ${states.join(' or ')}`
      : 'the filters leave nothing',
  );
}

/** For the patterns that match no frame, and a view that shows none. */
export function vainFilters(unmatched: FilterPatterns, emptyView?: FrameView): Warning[] {
  const warnings = unmatched.map(([name, pattern]) =>
    noMatch(`the ${name} pattern "${printable(patternText(pattern))}" matches no frame`),
  );
  if (emptyView && emptyView !== 'all') {
    warnings.push(noMatch(`this profile has no ${emptyView === 'lua' ? 'Lua' : emptyView} frames`));
  }
  return warnings;
}

/** As a pattern, `[gc]` matches every name that has a g or a c, which nobody means. */
export function misreadNames(profile: Profile, patterns: FilterPatterns): Warning[] {
  return patterns
    .filter(([, { source }]) => /^\[[a-z ]+\]$/.test(source))
    .filter(([, { source }]) => profile.frames.some(({ name }) => name.startsWith(source)))
    .map(([name, { source }]) => ({
      code: 'pattern',
      message: `the ${name} pattern "${source}" matches any one of its letters; for the frame, write '\\${source.slice(0, -1)}\\]'`,
    }));
}
