import { LjprofError, printable, VM_STATES, type VmState } from '@ljprof/base';
import { kindName } from '../../model/metrics';
import type { Profile } from '../../model/profile';
import type { AppliedFilter } from '../../model/provenance';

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
  /**
   * Keep a stretch of the recording, such as `60%..65%`, `12s..14.5s` or `50%..`. Of a memory
   * profile it keeps the blocks that were born in that stretch.
   */
  readonly range?: string;
  /**
   * `estimated` shares out the samples that have no recorded Lua callers, among the callers that
   * other samples of the same code show. That can mislead, so the default is `recorded`.
   */
  readonly callers?: 'recorded' | 'estimated';
  /** Root each stack at one of its labels: a recording's `request`, `fiber` or `instance`, or any of a pprof file's. */
  readonly by?: string;
  /** Make each Lua frame stand for the line that runs or calls, and not for its whole function. */
  readonly lines?: boolean;
  /** Make one frame of a function that calls itself directly. */
  readonly collapseRecursion?: boolean;
}

const PATTERN_NAMES = ['focus', 'ignore', 'hide'] as const;

export type PatternName = (typeof PATTERN_NAMES)[number];
export type FilterPatterns = readonly (readonly [PatternName, RegExp])[];

export function compilePatterns(options: FilterOptions): FilterPatterns {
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

export function checkChoice<Choice extends string>(
  option: string,
  value: Choice,
  choices: readonly Choice[],
): Choice {
  if (choices.includes(value)) return value;
  const list = `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}`;
  const message = `${option} must be ${list}, not "${printable(String(value))}"`;
  throw new LjprofError('bad-option', message);
}

export function checkStates(profile: Profile, states: readonly VmState[]): readonly VmState[] {
  for (const state of states) {
    if (VM_STATES.includes(state)) continue;
    const message = `"${printable(String(state))}" is not a VM state; they are ${VM_STATES.join(', ')}`;
    throw new LjprofError('bad-option', message);
  }
  const isCpu = profile.kind === 'cpu';
  const lacksStates = !isCpu || (!profile.rows.state && profile.rows.stack.length);
  if (states.length > 0 && lacksStates) {
    const isPprof = profile.inputs?.some(({ format }) => format === 'pprof');
    const input = !isCpu
      ? `a ${kindName(profile.kind)}`
      : isPprof
        ? 'this pprof file'
        : 'folded text';
    throw new LjprofError('bad-option', `cannot filter by VM state, since ${input} has no states`);
  }
  return states;
}

/** A pattern as it would be typed: `RegExp.source` escapes slashes. */
export function patternText(pattern: RegExp | string): string {
  if (typeof pattern === 'string') return pattern;
  return (pattern.ignoreCase ? '(?i)' : '') + pattern.source.replaceAll('\\/', '/');
}

/** The options that ask for something, as the command spells them. */
export function filtersIn(options: FilterOptions): AppliedFilter[] {
  const { states, frames, range, callers, by, lines, collapseRecursion } = options;
  const values = {
    ...Object.fromEntries(PATTERN_NAMES.map((name) => [name, patternText(options[name] ?? '')])),
    state: states?.join().toLowerCase(),
    frames: frames !== 'all' && frames,
    range: range?.trim(),
    callers: callers !== 'recorded' && callers,
    by,
  };
  const filters = Object.entries(values).flatMap(([option, value]) =>
    value ? { option, value: printable(value) } : [],
  );
  if (lines) filters.push({ option: 'lines', value: '' });
  if (collapseRecursion) filters.push({ option: 'collapse-recursion', value: '' });
  return filters;
}
