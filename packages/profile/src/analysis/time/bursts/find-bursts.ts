import { positionAt } from '../../../model/order';
import type { FrameKind, Profile } from '../../../model/profile';
import { boundsOf, formatRange, rulerOf } from '../../../transform/range/range-text';
import { entryAt } from '../../../transform/range/select-range';
import { endOfEntry } from '../entries';
import { functionListsOf } from './function-lists';
import { type HitCount, countOf, FEWEST_SAMPLES, isFarAbove, less, shareOf } from './judge';
import { observationsOf, sampledPart } from './observations';
import { overlapOf, SampleStream, type Window } from './sample-stream';
import { BurstSearch, type Finding } from './search';

/** A stretch of a recording in which one function's share is far above its usual one, beyond noise. */
export interface Burst {
  readonly name: string;
  readonly kind: FrameKind;
  /** Where the stretch starts, as a fraction of the whole recording's axis. */
  readonly from: number;
  /** Where it ends, likewise. */
  readonly to: number;
  /** The stretch, as the `range` option takes it. */
  readonly range: string;
  /** The samples in or under the function in `range`. */
  readonly samples: number;
  /** Their share of the stretch's samples, from 0 to 1. */
  readonly share: number;
  /** The function's share outside all of its bursts. */
  readonly usualShare: number;
}

const MOST_BURSTS = 100;
/** Each round after the first finds bursts that overlap those of the rounds before. */
const ROUNDS = 3;

function isSameStretch(a: Window, b: Window): boolean {
  return 2 * overlapOf(a, b) > Math.max(a.end, b.end) - Math.min(a.first, b.first);
}

function search(stream: SampleStream, isBrief: (window: Window) => boolean): Finding[] {
  const all: Finding[] = [];
  for (let round = 0; round < ROUNDS && all.length < MOST_BURSTS; round++) {
    const found = new BurstSearch(stream, isBrief).run(MOST_BURSTS - all.length);
    for (const finding of found) stream.explain(finding, finding.function);
    const isNew = (finding: Finding): boolean =>
      !all.some((known) =>
        known.function === finding.function
          ? overlapOf(known, finding) > 0
          : isSameStretch(known, finding),
      );
    const fresh = found.filter(isNew);
    if (fresh.length === 0) break;
    all.push(...fresh);
  }
  return all;
}

/**
 * The bursts of a CPU profile, the clearest first, and at most 100. Callers that were estimated play
 * no part. A profile without an order has none.
 */
export function findBursts(profile: Profile): Burst[] {
  if (!profile.order || !profile.values.samples) return [];
  const order = sampledPart(profile.order);
  const stream = new SampleStream(order, functionListsOf(profile, FEWEST_SAMPLES));
  const endsOf = ({ first, end }: Window): [number, number] => [
    positionAt(order, first),
    endOfEntry(profile, order, end - 1),
  ];
  // What holds for more than half of the time is the usual.
  const findings = search(
    new SampleStream(observationsOf(profile, order), stream.lists),
    (window) => {
      const [from, to] = endsOf(window);
      return to - from <= (order.to - order.from) / 2;
    },
  );
  if (findings.length === 0) return [];

  const whole = stream.tally({ first: 0, end: order.row.length }, order.row);
  const calm = new Map<number, HitCount>();
  const counts = findings.map(({ function: culprit, ...window }) => {
    const inside = countOf(stream.tally(window, order.row), culprit);
    calm.set(culprit, less(calm.get(culprit) ?? countOf(whole, culprit), inside));
    return inside;
  });
  return findings.flatMap((finding, index) => {
    const [inside, outside] = [counts[index], calm.get(finding.function) as HitCount];
    // A later round saw shares of what was left, and those may be all that rose.
    if (!isFarAbove(inside, outside)) return [];
    const { name, kind } = stream.lists.functions[finding.function];
    const [from, to] = endsOf(finding);
    const range = formatRange(order, from, to);
    // The text's ends are rounded, and the figures must be those that it selects.
    const bounds = boundsOf(range, rulerOf(order, profile));
    const window = { first: entryAt(order, bounds.from), end: entryAt(order, bounds.to) };
    const selected = countOf(stream.tally(window, order.row), finding.function);
    return {
      name,
      kind,
      from: from / order.length,
      to: to / order.length,
      range,
      samples: selected.hits,
      share: shareOf(selected),
      usualShare: shareOf(outside),
    };
  });
}
