import type { VmState } from '@ljprof/base';
import { NO_LUA_FRAMES } from '../../model/known-frames';
import { chosenInfo } from '../../model/metrics';
import type { Frame, FrameKind, Profile } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';
import { restack } from '../restack/restack';
import {
  checkChoice,
  checkStates,
  compilePatterns,
  type FilterOptions,
  type FrameView,
  type FilterPatterns,
} from './filter-options';
import { misreadNames, nothingLeft, vainFilters } from './filter-warnings';

/** The `vm` frame that stands for a stack when a view shows none of its code. */
const STAND_INS = { lua: NO_LUA_FRAMES, native: '[no native frames]' } as const;
const ALL_HIDDEN = '[hidden]';

/** Every view shows groups, but they are not code: a stack of groups alone needs a stand-in. */
function showsKind(view: FrameView, kind: FrameKind): boolean {
  return view === 'all' || kind === 'group' || (kind === 'native') === (view === 'native');
}

// What is true of a frame. A stack has the marks of all its frames.
const MATCHES = { focus: 1, ignore: 2, hide: 4 } as const;
const CODE_IN_VIEW = 8;
const CODE_LEFT = 16;

/** Applies the patterns, the states and the view. Without any, it gives the same profile. */
export function chooseFrames(profile: Profile, options: FilterOptions): Profile {
  const patterns = compilePatterns(options);
  const view = checkChoice('frames', options.frames ?? 'all', ['all', 'lua', 'native']);
  const states = checkStates(profile, options.states ?? []);
  if (patterns.length === 0 && view === 'all' && states.length === 0) return profile;

  const frameMarks = Uint8Array.from(profile.frames, (frame) => marksOf(frame, patterns, view));
  const stackMarks = new Uint8Array(profile.stacks.parent.length);
  profile.stacks.parent.forEach((parent, stack) => {
    const inherited = parent === NO_STACK ? 0 : stackMarks[parent];
    stackMarks[stack] = inherited | frameMarks[profile.stacks.frame[stack]];
  });

  const wanted = patterns.some(([name]) => name === 'focus') ? MATCHES.focus : 0;
  const chosen = Int32Array.from(profile.rows.stack.keys()).filter(
    (row) =>
      (stackMarks[profile.rows.stack[row]] & (MATCHES.focus | MATCHES.ignore)) === wanted &&
      (states.length === 0 || states.includes(profile.rows.state?.[row] as VmState)),
  );

  const stays = profile.frames.map(
    (frame, index) => showsKind(view, frame.kind) && !(frameMarks[index] & MATCHES.hide),
  );
  const standInFor = (stack: number): string | undefined => {
    if (stackMarks[stack] & CODE_LEFT) return undefined;
    return view === 'all' || stackMarks[stack] & CODE_IN_VIEW ? ALL_HIDDEN : STAND_INS[view];
  };

  const seen = profile.rows.stack.reduce((marks, stack) => marks | stackMarks[stack], 0);
  const unmatched = patterns.filter(([name]) => !(seen & MATCHES[name]));
  const hasRows = profile.rows.stack.length > 0;
  const warnings = hasRows ? vainFilters(unmatched, seen & CODE_IN_VIEW ? undefined : view) : [];
  if (hasRows && chosen.length === 0 && warnings.length === 0)
    warnings.push(nothingLeft(patterns, states));
  const isOfSites = chosenInfo(profile).subject === 'site';
  const { frame, parent } = profile.stacks;
  const rootOf = (stack: number): number => {
    while (parent[stack] !== NO_STACK) stack = parent[stack];
    return stack;
  };
  const filtered = restack(profile, {
    rows: chosen,
    extend: (caller, stack, make) => (stays[frame[stack]] ? make.keep(caller, stack) : caller),
    place(row, make) {
      const stack = profile.rows.stack[row];
      const name = standInFor(stack);
      if (name === undefined) return make.copy(stack);
      // Only groups are left of the stack. A request stays, and a site's folder and file go with the site.
      const root = !isOfSites ? make.copy(stack) : options.by ? make.copy(rootOf(stack)) : NO_STACK;
      return make.child(root, make.frame({ kind: 'vm', name }));
    },
  });
  return {
    ...filtered,
    warnings: [...profile.warnings, ...warnings, ...misreadNames(profile, patterns)],
  };
}

function marksOf({ kind, name, file }: Frame, patterns: FilterPatterns, view: FrameView): number {
  let marks = 0;
  for (const [option, pattern] of patterns) {
    if (pattern.test(name) || (file !== undefined && pattern.test(file))) marks |= MATCHES[option];
  }
  if (kind === 'group' || !showsKind(view, kind)) return marks;
  return marks | CODE_IN_VIEW | (marks & MATCHES.hide ? 0 : CODE_LEFT);
}
