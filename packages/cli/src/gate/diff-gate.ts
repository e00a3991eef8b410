// The verdict of `diff --fail-above`. A gate that cannot judge does not pass.
import { LjprofError } from '@ljprof/base';
import { growthText } from '@ljprof/formats';
import {
  changesAbove,
  isComplete,
  metricInfo,
  type Profile,
  type ProfileDiff,
  type Side,
  totalOf,
} from '@ljprof/profile';
import { usageError } from '../call/command';
import { PAST_THRESHOLD } from '../call/exit';
import { checkNumber, checkSize } from '../call/options';
import { complain, note } from '../terminal/messages';

const SIDES = ['before', 'after'] as const;

/** Percentage points, or bytes. */
export interface Threshold {
  readonly value: number;
  readonly isSize: boolean;
  readonly text: string;
}

/** For `coerce`: `5`, `5%` or `1MiB`. */
export function checkThreshold(given: string): Threshold {
  const text = given.trim().replace(/%$/, '');
  if (/^[\d.]+\s*([kmgt]i?b?|b)$/i.test(text))
    return { value: checkSize('fail-above')(text), isSize: true, text };
  const value = checkNumber(
    'fail-above',
    'a percentage, such as 5',
    (points) => points >= 0,
  )(Number(text || NaN));
  return { value, isSize: false, text: String(value) };
}

function pointsOf({ value, isSize }: Threshold, diff: ProfileDiff): number {
  if (!isSize) return value;
  if (!diff.absolute || metricInfo(diff, diff.metric).unit !== 'bytes')
    throw usageError(
      '--fail-above takes a size only where amounts of bytes are compared: for heap snapshots, or with --absolute',
    );
  return (100 * value) / diff.sumBefore;
}

export function tooShort(side: Side): string {
  return `the ${side} side is too short to tell a leak from garbage; \`ljprof leaks\` says how to record`;
}

/** The exit status of a gate that can judge. One that cannot throws. */
export function judgeDiff(
  diff: ProfileDiff,
  sides: Record<Side, Profile>,
  names: Record<Side, string>,
  threshold: Threshold,
): number {
  const refusal = (code: LjprofError['code'], side: Side, reason: string): LjprofError =>
    new LjprofError(code, `--fail-above cannot judge: ${reason}`, { source: names[side] });

  // A side that allocated, and has none of the metric, is not empty: it was measured to have none.
  const empty = SIDES.find((side) => totalOf(sides[side]) === 0);
  if (empty) throw refusal('empty', empty, `the ${empty} side is empty`);
  const [short] = diff.inconclusive ?? [];
  if (short) throw refusal('inconclusive', short, tooShort(short));
  if (!diff.absolute && diff.sumBefore === 0 && diff.sumAfter > 0) {
    const reason = `the before side has no ${diff.metric}, and so no shares; --absolute compares amounts`;
    throw refusal('empty', 'before', reason);
  }

  const above = changesAbove(diff, pointsOf(threshold, diff));
  const real = above.filter(({ noise }) => !noise);
  for (const { name, before, after } of real)
    complain(
      `${name} grew past --fail-above ${threshold.text}: ${growthText(diff, after - before)}`,
    );
  if (real.length > 0) return PAST_THRESHOLD;

  const damaged = SIDES.find(
    (side) =>
      !isComplete(sides[side]) || sides[side].warnings.some(({ code }) => code === 'skipped'),
  );
  if (damaged) {
    const reason = `part of the ${damaged} side could not be read, and the growth may lie in that part`;
    throw refusal('damaged', damaged, reason);
  }
  if (above.length > 0) {
    note(
      `${above[0].name} grew past --fail-above ${threshold.text}, but within noise; record for longer to tell`,
    );
  }
  return 0;
}
