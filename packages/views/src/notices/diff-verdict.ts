import { formatPlural } from '@ljprof/base';
import type { ProfileDiff } from '@ljprof/profile';

/** What a comparison comes to, in one sentence. */
export function diffVerdict(diff: ProfileDiff): string {
  const { absolute, changes, sumBefore, sumAfter, inconclusive } = diff;
  if (inconclusive) {
    const sides =
      inconclusive.length > 1 ? 'Neither side can' : `The ${inconclusive[0]} side cannot`;
    return `${sides} tell a leak from garbage, so there is nothing to compare.`;
  }
  if (sumBefore === 0 && sumAfter === 0) return 'Both sides are empty.';
  if (!absolute && (sumBefore === 0 || sumAfter === 0)) {
    return 'One side is empty, so shares say nothing; --absolute compares amounts.';
  }
  const what = absolute ? 'amount' : 'share';
  if (changes.every(({ before, after }) => before === after)) return `No ${what} changed.`;
  const real = changes.filter(({ noise }) => !noise).length;
  return `${real === 0 ? `No ${what}` : formatPlural(real, what)} changed beyond noise.`;
}
