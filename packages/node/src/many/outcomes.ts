import { LjprofError, type Warning } from '@ljprof/base';
import type { Failure, Outcome } from './job';

const MOST_NAMES = 3;

function errorOf({ code, reason, source, offset }: Failure): LjprofError {
  return new LjprofError(code, reason, { source, offset });
}

function someNames(outcomes: readonly Outcome[]): string {
  const names = outcomes.slice(0, MOST_NAMES).map(({ name }) => name);
  const more = outcomes.length - names.length;
  return names.join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** Throws what reading the inputs one by one would have met first. `outcomes` are in order. */
export function checkOutcomes(outcomes: readonly Outcome[]): void {
  const firstOfKind: { cpu?: string; memory?: string } = {};
  for (const { name, kind, failure } of outcomes) {
    if (failure?.isFatal) throw errorOf(failure);
    if (kind !== undefined) firstOfKind[kind] ??= name;
    const { cpu, memory } = firstOfKind;
    if (cpu === undefined || memory === undefined) continue;
    const message = `cannot merge ${cpu}, a CPU profile, with ${memory}, a memory profile; read each kind by itself`;
    throw new LjprofError('mixed-kinds', message);
  }
  if (outcomes.every(({ failure }) => failure !== undefined)) {
    const [{ failure }, ...others] = outcomes as Required<Outcome>[];
    const reason = `${failure.reason} (nor could ${someNames(others)} be read)`;
    throw errorOf({ ...failure, reason });
  }
}

export function skipWarnings(outcomes: readonly Outcome[]): Warning[] {
  return outcomes.flatMap(({ name, failure }) =>
    failure ? { code: 'skipped', message: `skipped: ${failure.reason}`, source: name } : [],
  );
}

export function leakWarnings(outcomes: readonly Outcome[]): Warning[] {
  const short = outcomes.filter(({ isTooShortForLeaks }) => isTooShortForLeaks);
  if (short.length === 0) return [];
  const message = `too short to tell a leak from garbage, and so left out of survived_space: ${someNames(short)}`;
  return [{ code: 'inconclusive', message }];
}

/** Folded text among dumps is often an earlier result, which would count them twice. */
export function textWarnings(outcomes: readonly Outcome[]): Warning[] {
  const texts = outcomes.filter(({ isFoldedText }) => isFoldedText);
  if (texts.length === 0 || !outcomes.some(({ isFoldedText }) => isFoldedText === false)) return [];
  return [
    { code: 'mixed-inputs', message: `folded text is added to the dumps: ${someNames(texts)}` },
  ];
}
