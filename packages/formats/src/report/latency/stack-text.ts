import { LEFT_OUT, type StackFrame, type Profile } from '@ljprof/profile';
import { ensurePrintable } from '@ljprof/base';
import type { TextStyle } from '../../text/style';

const MOST_CODE_LENGTH = 60;
const MOST_NAMES = 3;

/** A location's name, and its line of code if the profile has that. */
export function locationText(
  { sources }: Profile,
  { name, file, line }: StackFrame,
  style: TextStyle,
): string {
  const code = file && line ? sources?.get(file)?.split('\n', line)[line - 1]?.trim() : undefined;
  if (!code) return name;
  const shown =
    Array.from(code).length > MOST_CODE_LENGTH
      ? `${Array.from(code)
          .slice(0, MOST_CODE_LENGTH - 1)
          .join('')}…`
      : code;
  return `${name}  ${style.dim(ensurePrintable(shown.replaceAll('\t', ' ')))}`;
}

/** Innermost first. Of a run of native frames only the innermost few are shown, and of a deep stack only its ends. */
export function stackLines(
  profile: Profile,
  stack: readonly StackFrame[],
  indent: string,
  style: TextStyle,
): string {
  const isNative = (at: number): boolean => stack[at]?.kind === 'native';
  const isHidden = (at: number): boolean =>
    isNative(at + 1) && (stack[at].name === LEFT_OUT || (isNative(at) && isNative(at + 2)));
  const lines = stack
    .filter(({ kind }, at) => kind !== 'group' && !isHidden(at))
    .map((location) =>
      location.kind === 'native'
        ? style.dim(location.name)
        : locationText(profile, location, style),
    )
    .reverse();
  if (lines.length > 24)
    lines.splice(16, lines.length - 20, style.dim(`… ${lines.length - 20} more`));
  return lines.map((line) => `${indent}${line}\n`).join('');
}

export function namesText(names: readonly string[]): string {
  const more = names.length - MOST_NAMES;
  return names.slice(0, MOST_NAMES).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
