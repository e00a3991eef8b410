import { LjprofError, VM_STATES, type VmState } from '@ljprof/parser';
import { printable } from '@ljprof/symtab';
import { metricsOf } from './metrics';
import type { Frame, FrameKind, Profile, Warning } from './model';
import { RowBuilder } from './row-builder';
import { NO_STACK, StackBuilder } from './stack-builder';

/** Which frames to show. `lua` has builtins, traces and the VM's states, such as `[gc]`, too. */
export type FrameView = 'all' | 'lua' | 'native';

/**
 * A pattern is a regular expression that may match anywhere in a frame's name or file. `focus`,
 * `ignore` and `states` choose samples by their whole stacks; `hide` and `frames` then shorten them.
 */
export interface FilterOptions {
  /** Keep only the samples that have a matching frame. */
  readonly focus?: RegExp | string;
  /** Drop the samples that have a matching frame, even if `focus` chose them. */
  readonly ignore?: RegExp | string;
  /** Take matching frames out of every stack, so that their own value goes to their callers. */
  readonly hide?: RegExp | string;
  /** Keep only the samples that were taken in one of these states. */
  readonly states?: readonly VmState[];
  /** Take the other language's frames out of every stack; `all` by default. */
  readonly frames?: FrameView;
}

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

type PatternName = keyof typeof MATCHES;
type Patterns = readonly (readonly [PatternName, RegExp])[];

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
  const warnings = profile.rows.stack.length === 0 ? [] : vainFilters(patterns, view, seen);
  if (chosen.length === 0 && profile.rows.stack.length > 0 && warnings.length === 0) {
    const reason = patterns.length === 0 ? `no sample is in the state ${states.join(' or ')}` : '';
    warnings.push(noMatch(reason || 'the filters leave nothing'));
  }
  return {
    ...profile,
    ...rebuild(profile, chosen, stays, standInFor),
    warnings: [...profile.warnings, ...warnings, ...misreadNames(profile, patterns)],
  };
}

function compilePatterns(options: FilterOptions): Patterns {
  return (Object.keys(MATCHES) as PatternName[]).flatMap((name) => {
    const pattern = options[name];
    return pattern ? [[name, compile(name, pattern)] as const] : [];
  });
}

function compile(name: PatternName, pattern: RegExp | string): RegExp {
  // With either of these flags, one test would start where the one before it ended.
  if (typeof pattern !== 'string') return new RegExp(pattern, pattern.flags.replace(/[gy]/g, ''));
  try {
    // `(?i)` is how pprof's users ask to ignore case.
    return pattern.startsWith('(?i)') ? new RegExp(pattern.slice(4), 'i') : new RegExp(pattern);
  } catch (cause) {
    const fault = (cause as Error).message.split(': ').at(-1)?.toLowerCase();
    const message = `the ${name} pattern "${printable(pattern)}" is not a regular expression: ${fault}`;
    throw new LjprofError('bad-option', message, { cause });
  }
}

function checkView(view: FrameView): FrameView {
  if (view === 'all' || Object.hasOwn(STAND_INS, view)) return view;
  const message = `frames must be all, lua or native, not "${printable(String(view))}"`;
  throw new LjprofError('bad-option', message);
}

function checkStates(profile: Profile, states: readonly VmState[]): readonly VmState[] {
  for (const state of states) {
    if (VM_STATES.includes(state)) continue;
    const message = `"${printable(String(state))}" is not a VM state; they are ${VM_STATES.join(', ')}`;
    throw new LjprofError('bad-option', message);
  }
  const lacksStates =
    profile.kind === 'memory' || (!profile.rows.state && profile.rows.stack.length);
  if (states.length > 0 && lacksStates) {
    const input = profile.kind === 'memory' ? 'a memory profile' : 'folded text';
    throw new LjprofError('bad-option', `cannot filter by VM state, since ${input} has no states`);
  }
  return states;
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

function noMatch(message: string): Warning {
  return { code: 'no-match', message };
}

/** `seen` has the marks of every sample. */
function vainFilters(patterns: Patterns, view: FrameView, seen: number): Warning[] {
  const warnings = patterns
    .filter(([name]) => !(seen & MATCHES[name]))
    .map(([name, { source }]) => noMatch(`the ${name} pattern ${quote(source)} matches no frame`));
  if (view !== 'all' && !(seen & CODE_IN_VIEW)) {
    warnings.push(noMatch(`this profile has no ${view === 'lua' ? 'Lua' : view} frames`));
  }
  return warnings;
}

/** As a pattern, `[gc]` matches every name that has a g or a c, which nobody means. */
function misreadNames(profile: Profile, patterns: Patterns): Warning[] {
  return patterns
    .filter(([, { source }]) => /^\[[a-z ]+\]$/.test(source))
    .filter(([, { source }]) => profile.frames.some(({ name }) => name.startsWith(source)))
    .map(([name, { source }]) => ({
      code: 'pattern',
      message: `the ${name} pattern "${source}" matches any one of its letters; for the frame, write '\\${source.slice(0, -1)}\\]'`,
    }));
}

/** A pattern as it was typed: `RegExp.source` escapes slashes. */
function quote(source: string): string {
  return `"${printable(source.replaceAll('\\/', '/'))}"`;
}
