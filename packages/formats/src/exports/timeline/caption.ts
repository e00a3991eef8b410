import { chooseMetric, type Order, type Profile } from '@ljprof/profile';
import { axisName, listNotices, type NoticeKind, resolutionText } from '@ljprof/views';
import type { WriterOptions } from '../../writer';
import { assumptionsOf } from '../interval';
import type { Strip } from './end-to-end';
import { orderOf } from './timeline';

export const NO_TIME_AXIS = 'no time axis: sorted by stack';

/** A name has room for no more of a notice. The rest show in the stacks, or say nothing of the values. */
const TAGS: Readonly<Partial<Record<NoticeKind, string>>> = {
  loss: 'incomplete',
  inconclusive: 'not conclusive',
  flood: 'inflated by a symbol flood',
  'estimated-callers': 'some callers estimated',
  'merged-peak': 'an upper bound',
  intervals: 'of mixed intervals',
};

function axisWords(order: Order | undefined, strip?: Strip): string[] {
  if (!order) return [NO_TIME_AXIS];
  // An export always has an interval, so that samples are time.
  const name = axisName(order, { interval: 1 });
  const words = [order.axis === 'bytes' && strip ? 'in order of allocation' : `along ${name}`];
  if (order.resolution > 0) words.push(`to within ${resolutionText(order)}`);
  if (strip?.shortened) words.push(`with samples shortened to ${strip.shortened} ms to fit`);
  return words;
}

/** Which axis a timeline has, and what its reader must know, in few enough words for a name. */
export function captionOf(profile: Profile, options: WriterOptions, strip?: Strip): string {
  const axis = [
    ...axisWords(orderOf(profile, chooseMetric(profile, options.metric)), strip),
    ...assumptionsOf(profile, options),
  ].join(', ');
  const tags = listNotices(profile, options).flatMap(({ kind, text }) =>
    kind === 'filter' ? text : (TAGS[kind] ?? []),
  );
  return [axis, ...new Set(tags)].join('; ');
}
