import type { Profile } from '../../model/profile';
import { estimateCallers } from '../callers/estimate-callers';
import { collapseRecursion } from '../collapse-recursion';
import { boundsOf, rulerOf } from '../range/range-text';
import { orderOf, selectRange } from '../range/select-range';
import { rootAtLabel } from '../root-at-label';
import { splitByLine } from '../split-by-line';
import { chooseFrames } from './choose-frames';
import { checkChoice, type FilterOptions, filtersIn } from './filter-options';

function takeRange(profile: Profile, range: string): Profile {
  const { from, to, warning: doubt } = boundsOf(range, rulerOf(orderOf(profile), profile));
  const selected = selectRange(profile, from, to);
  const part = doubt ? { ...selected, warnings: [...selected.warnings, doubt] } : selected;
  if (part.rows.stack.length > 0 || profile.rows.stack.length === 0) return part;
  const warning = { code: 'no-match', message: `nothing was recorded in the range ${range}` };
  return { ...part, warnings: [...part.warnings, warning] };
}

/**
 * The part of a profile that the options choose, or the same profile if they ask for nothing.
 * A sample that loses every frame keeps its value under a stand-in, such as `[hidden]`.
 */
export function filterProfile(profile: Profile, options: FilterOptions): Profile {
  const { range, by, callers = 'recorded' } = options;
  checkChoice('callers', callers, ['recorded', 'estimated']);
  let result = profile;
  if (range !== undefined) result = takeRange(result, range);
  if (callers === 'estimated') result = estimateCallers(result);
  // Before the patterns, so that they can match a label or a line.
  if (by !== undefined) result = rootAtLabel(result, by);
  if (options.lines) result = splitByLine(result);
  result = chooseFrames(result, options);
  if (options.collapseRecursion) result = collapseRecursion(result);
  if (result === profile) return profile;
  return { ...result, filters: [...(profile.filters ?? []), ...filtersIn(options)] };
}
