import { LjprofError, printable, VM_STATES, type VmState } from '@ljprof/base';
import type { Profile } from '../../model/profile';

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

const PATTERN_NAMES = ['focus', 'ignore', 'hide'] as const;

export type PatternName = (typeof PATTERN_NAMES)[number];
export type Patterns = readonly (readonly [PatternName, RegExp])[];

export function compilePatterns(options: FilterOptions): Patterns {
  return PATTERN_NAMES.flatMap((name) => {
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

export function checkView(view: FrameView): FrameView {
  if (['all', 'lua', 'native'].includes(view)) return view;
  const message = `frames must be all, lua or native, not "${printable(String(view))}"`;
  throw new LjprofError('bad-option', message);
}

export function checkStates(profile: Profile, states: readonly VmState[]): readonly VmState[] {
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
