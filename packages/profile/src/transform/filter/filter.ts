import type { VmState } from '@ljprof/base';
import { metricsOf } from '../../model/metrics';
import type { Frame, FrameKind, Profile } from '../../model/profile';
import { RowBuilder } from '../../model/row-builder';
import { NO_STACK, StackBuilder } from '../../model/stack-builder';
import {
  checkStates,
  checkView,
  compilePatterns,
  type FilterOptions,
  type FrameView,
  type Patterns,
} from './filter-options';
import { misreadNames, nothingLeft, vainFilters } from './filter-warnings';

export type { FilterOptions, FrameView };

/** The `vm` frame that stands for a stack when a view shows none of its code. */
const STAND_INS = { lua: '[no Lua frames]', native: '[no native frames]' } as const;
const ALL_HIDDEN = '[hidden]';

/** Every view shows groups, but they are not code: a stack of groups alone needs a stand-in. */
function showsKind(view: FrameView, kind: FrameKind): boolean {
  return view === 'all' || kind === 'group' || (kind === 'native') === (view === 'native');
}

// What is true of a frame. A stack has the marks of all its frames.
const MATCHES = { focus: 1, ignore: 2, hide: 4 } as const;
const CODE_IN_VIEW = 8;
const CODE_LEFT = 16;

/**
 * The part of a profile that the options choose, or the same profile if they ask for nothing.
 * A sample that loses every frame keeps its value under a stand-in, such as `[hidden]`.
 */
export function filterProfile(profile: Profile, options: FilterOptions): Profile {
  const patterns = compilePatterns(options);
  const view = checkView(options.frames ?? 'all');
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
  return {
    ...profile,
    ...rebuild(profile, chosen, stays, standInFor),
    warnings: [...profile.warnings, ...warnings, ...misreadNames(profile, patterns)],
  };
}

function marksOf({ kind, name, file }: Frame, patterns: Patterns, view: FrameView): number {
  let marks = 0;
  for (const [option, pattern] of patterns) {
    if (pattern.test(name) || (file !== undefined && pattern.test(file))) marks |= MATCHES[option];
  }
  if (kind === 'group' || !showsKind(view, kind)) return marks;
  return marks | CODE_IN_VIEW | (marks & MATCHES.hide ? 0 : CODE_LEFT);
}

/** The chosen rows, on stacks of the frames that stay. No other stack is kept. */
function rebuild(
  profile: Profile,
  chosen: Int32Array,
  stays: readonly boolean[],
  standInFor: (stack: number) => string | undefined,
): Pick<Profile, 'frames' | 'stacks' | 'rows' | 'values'> {
  const { parent, frame } = profile.stacks;
  const needed = new Uint8Array(parent.length);
  for (const row of chosen) {
    const stack = profile.rows.stack[row];
    if (standInFor(stack) !== undefined) continue;
    for (let at = stack; at !== NO_STACK && !needed[at]; at = parent[at]) needed[at] = 1;
  }

  const stacks = new StackBuilder();
  const shortened = new Int32Array(parent.length);
  needed.forEach((isNeeded, stack) => {
    if (!isNeeded) return;
    const caller = parent[stack] === NO_STACK ? NO_STACK : shortened[parent[stack]];
    shortened[stack] = stays[frame[stack]] ? stacks.child(caller, frame[stack]) : caller;
  });

  const frames = [...profile.frames];
  const standIns = new Map<string, number>();
  const standInStack = (name: string): number => {
    const index = standIns.get(name) ?? frames.push({ kind: 'vm', name }) - 1;
    standIns.set(name, index);
    return stacks.child(NO_STACK, index);
  };
  const rows = new RowBuilder(metricsOf(profile));
  for (const row of chosen) {
    const stack = profile.rows.stack[row];
    const standIn = standInFor(stack);
    rows.copyRow(profile, row, standIn === undefined ? shortened[stack] : standInStack(standIn));
  }
  return { frames, stacks: stacks.finish(), ...rows.finish() };
}
