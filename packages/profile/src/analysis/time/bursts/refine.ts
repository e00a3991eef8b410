import type { SampleStream, Window } from './sample-stream';
import { scoresOf } from './scan';

/** Looks this many entries, and half of the window, beyond each of its ends. */
const REACH = 32;

/** The likeliest ends of a burst, now that its share and the usual one are about known. */
export function refine(
  stream: SampleStream,
  culprit: number,
  rough: Window,
  shares: { readonly raised: number; readonly usual: number },
  room: Window,
): Window {
  const { hit, miss } = scoresOf(shares.raised, shares.usual);
  const reach = REACH + ((rough.end - rough.first) >> 1);
  const from = stream.startOfMoment(Math.max(room.first, rough.first - reach));
  const to = Math.min(room.end, rough.end + reach);
  let best = rough;
  let bestScore = 0;
  let first = from;
  let score = 0;
  for (let entry = from; entry < to;) {
    if (score <= 0) [first, score] = [entry, 0];
    for (const end = stream.endOfMoment(entry); entry < end; entry++) {
      score += stream.samplesAt(entry) * (stream.isIn(entry, culprit) ? hit : miss);
    }
    if (score > bestScore && first < rough.end && entry > rough.first) {
      best = { first, end: entry };
      bestScore = score;
    }
  }
  return best;
}
