// Whether chance can explain a change. The tests are likelihood ratios, which unlike the normal
// approximation hold for the small counts that most functions have.

/** The most often that two recordings of the same work may show any function as changed. */
const FALSE_ALARM_RATE = 0.01;

export interface Pair {
  readonly before: number;
  readonly after: number;
}

/**
 * The evidence that one of `comparisons` changes must exceed. Chance gives evidence above x in a
 * given direction at most about once in e^x times (the Chernoff bound), and every function gets two
 * chances, up and down (Bonferroni's correction).
 */
export function evidenceNeeded(comparisons: number): number {
  return Math.log((2 * Math.max(comparisons, 1)) / FALSE_ALARM_RATE);
}

/** Never negative, and exact near 0 even for terabytes, where the plain formula cancels out. */
function surprise(seen: number, expected: number): number {
  if (seen === 0) return expected;
  const excess = seen - expected;
  return seen * Math.log1p(excess / expected) - excess;
}

/** The log-likelihood ratio against `value` being divided between the sides as `exposure` is. */
export function unevenness(value: Pair, exposure: Pair): number {
  const rate = (value.before + value.after) / (exposure.before + exposure.after);
  return (
    surprise(value.before, rate * exposure.before) + surprise(value.after, rate * exposure.after)
  );
}

/**
 * The evidence that a share changed. Samples and blocks come one at a time, but bytes come in
 * lumps: `lump` is the size of the block that a typical byte of `value` lies in, and `otherLump` is
 * that for the rest of `whole`, whose luck moves this share too.
 */
export function shareEvidence(value: Pair, whole: Pair, lump = 1, otherLump = 1): number {
  if (whole.before === 0 || whole.after === 0) return 0;
  const rest = { before: whole.before - value.before, after: whole.after - value.after };
  const share = (value.before + value.after) / (whole.before + whole.after);
  const dispersion = (1 - share) * lump + share * otherLump;
  return (unevenness(value, whole) + unevenness(rest, whole)) / dispersion;
}

export function shareGrowth(value: Pair, whole: Pair): number {
  return value.after / whole.after - value.before / whole.before;
}
