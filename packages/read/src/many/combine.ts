import { LjprofError, type Warning } from '@ljprof/base';
import {
  kindName,
  type PartialSum,
  type Profile,
  ProfileMerger,
  settleTexts,
  weighSamples,
} from '@ljprof/profile';
import { someNames, warningsOfSum } from './short-recordings';
import type { InputFailure, Gathered, InputOutcome } from './gathering';
import { strayTest } from './strays';

function errorOf({ code, reason, source, offset }: InputFailure): LjprofError {
  return new LjprofError(code, reason, { source, offset });
}

/** Throws what reading the inputs one by one would have met first. `outcomes` are in order. */
function checkOutcomes(outcomes: readonly InputOutcome[]): void {
  const firstOfKind = new Map<string, string>();
  for (const { name, kind, failure } of outcomes) {
    if (failure?.isFatal) throw errorOf(failure);
    if (kind !== undefined && !firstOfKind.has(kind))
      firstOfKind.set(kind, `${name}, a ${kindName(kind)}`);
    if (firstOfKind.size < 2) continue;
    const [one, other] = [...firstOfKind.keys()].sort().map((each) => firstOfKind.get(each));
    const message = `cannot merge ${one}, with ${other}; read each kind by itself`;
    throw new LjprofError('mixed-kinds', message);
  }
  if (outcomes.every(({ failure }) => failure !== undefined)) {
    const [{ failure }, ...others] = outcomes as Required<InputOutcome>[];
    const rest = others.length > 0 ? ` (nor could ${someNames(others)} be read)` : '';
    throw errorOf({ ...failure, reason: failure.reason + rest });
  }
}

function skipWarnings(outcomes: readonly InputOutcome[]): Warning[] {
  const isStray = strayTest(outcomes.flatMap(({ name, failure }) => (failure ? [] : name)));
  return outcomes.flatMap(({ name: source, failure }) => {
    if (!failure) return [];
    return isStray(source, failure.code)
      ? { code: 'stray', message: 'this is no dump, and is left out', source }
      : { code: 'skipped', message: `skipped: ${failure.reason}`, source };
  });
}

/** Folded text among dumps is often an earlier result, which would count them twice. */
function textWarnings(outcomes: readonly InputOutcome[]): Warning[] {
  const texts = outcomes.filter(({ isFoldedText }) => isFoldedText);
  if (texts.length === 0 || !outcomes.some(({ isFoldedText }) => isFoldedText === false)) return [];
  return [
    { code: 'mixed-inputs', message: `folded text is added to the dumps: ${someNames(texts)}` },
  ];
}

function add([first, ...others]: readonly PartialSum[]): PartialSum {
  if (others.length === 0) return first;
  const merger = new ProfileMerger(first);
  for (const sum of others) merger.add(sum);
  return merger.partialSum();
}

/** Those of one interval are added first, so that rounding does not depend on how threads shared them. */
function addWeighed(sums: readonly PartialSum[]): Profile {
  const intervals = [...new Set(sums.map(({ interval }) => interval))];
  const finest = Math.min(...intervals.map((interval) => interval ?? Infinity));
  const weighed = intervals.map((each) =>
    weighSamples(add(sums.filter(({ interval }) => interval === each)), finest),
  );
  return settleTexts(add(weighed));
}

/** The sum of what was gathered. If only one input could be read, its own profile is the result. */
export function combine(parts: readonly Gathered[]): Profile {
  const outcomes = parts.flatMap((part) => part.outcomes).sort((a, b) => a.index - b.index);
  checkOutcomes(outcomes);
  const sum = addWeighed(parts.flatMap(({ sums }) => sums));
  const isSum = outcomes.filter(({ failure }) => !failure).length > 1;
  const warnings = isSum ? warningsOfSum(sum) : sum.warnings;
  return {
    ...sum,
    warnings: [...skipWarnings(outcomes), ...textWarnings(outcomes), ...warnings],
  };
}
