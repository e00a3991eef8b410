import { formatAmount, formatCount, formatPlural, formatTime } from '@ljprof/base';
import { metricInfo, type ProfileDiff, type Rate } from '@ljprof/profile';

/** A change in the whole that is smaller than this is not worth a reader's first look. */
const LEAST_CHANGE = 0.02;
/** Dumps do not say how long they ran, so only sums this far apart are pointed out. */
const NOTABLE_FACTOR = 1.5;

function rateText(diff: ProfileDiff, { per, before, after, noise }: Rate): string {
  const { unit, label, rateLabel = label } = metricInfo(diff, diff.metric);
  const [from, to] = [before, after].map((rate) => {
    if (unit === 'samples')
      return rate < 1 ? `${Number((1000 * rate).toPrecision(3))} µs` : formatTime(rate);
    return unit === 'blocks' && rate < 100
      ? `${Number(rate.toPrecision(3))} blocks`
      : formatAmount(Math.round(rate), unit);
  });
  const what = `${rateLabel} for each ${per}`;
  const growth = after / before - 1;
  if (noise || Math.abs(growth) < LEAST_CHANGE)
    return `${what} went from ${from} to ${to}${noise ? ', within noise' : ''}.`;
  return `${what} ${growth > 0 ? 'grew' : 'fell'} by ${formatCount(Math.round(100 * Math.abs(growth)))}%, from ${from} to ${to}.`;
}

function changesText({ absolute, changes, sumBefore, sumAfter, rates }: ProfileDiff): string {
  const what = absolute ? 'amount' : 'share';
  const real = changes.filter(({ noise }) => !noise).length;
  if (real > 0) return `${formatPlural(real, what)} changed beyond noise.`;
  const isSame = changes.every(({ before, after }) => before === after);
  const text = `No ${what} changed${isSame ? '' : ' beyond noise'}.`;
  const factor = Math.max(sumAfter / sumBefore, sumBefore / sumAfter);
  if (absolute || rates || factor < NOTABLE_FACTOR) return text;
  return `The ${sumAfter > sumBefore ? 'after' : 'before'} side has ${Number(factor.toPrecision(2))} times as much in all; if both runs did the same work, see --absolute. ${text}`;
}

/** What a comparison comes to: the change in the whole, and then in its parts. */
export function diffVerdict(diff: ProfileDiff): string {
  const { absolute, rates = [], sumBefore, sumAfter, inconclusive } = diff;
  if (inconclusive) {
    const sides =
      inconclusive.length > 1 ? 'Neither side can' : `The ${inconclusive[0]} side cannot`;
    return `${sides} tell a leak from garbage, so there is nothing to compare.`;
  }
  if (sumBefore === 0 && sumAfter === 0) return 'Both sides are empty.';
  if (!absolute && (sumBefore === 0 || sumAfter === 0)) {
    return 'One side is empty, so shares say nothing; --absolute compares amounts.';
  }
  return [...rates.map((rate) => rateText(diff, rate)), changesText(diff)].join(' ');
}
