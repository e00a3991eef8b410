import type { Box, BoxTree } from './boxes';

/** Some siblings that follow each other. */
export interface Span {
  /** That of the first. */
  readonly rank: number;
  readonly count: number;
}

/**
 * A box where it is drawn, in pixels. With a `count` above 1 it is a run of siblings, `box` and
 * those after it, that are too thin to tell apart.
 */
export interface PlacedBox extends Span {
  readonly box: Box;
  readonly x: number;
  readonly width: number;
}

const THINNEST_BOX = 1;
const THINNEST_RUN = 0.25;
/** A run is spread out whole if that makes its first box so wide. */
const THINNEST_SPREAD = 2;
/** Failing that, so wide a box for each of those that are spread out. */
const ROOM_FOR_A_NAME = 64;

/**
 * `top` across the whole width, and what can be seen beneath it, each box before its children. With
 * a span, those of its children alone fill the width.
 */
export function* placeBoxes(
  boxes: BoxTree,
  top: Box,
  width: number,
  lastDepth = Infinity,
  span?: Span,
): Generator<PlacedBox> {
  const shown = span && boxes.childrenOf(top).widthBetween(span.rank, span.rank + span.count);
  const scale = width / (shown ?? top.width);
  const pending: PlacedBox[] = [{ box: top, x: 0, width, rank: 0, count: 1 }];
  for (let placed = pending.pop(); placed; placed = pending.pop()) {
    yield placed;
    const { box: parent } = placed;
    if (placed.width < THINNEST_BOX || placed.count > 1) continue;
    if (parent.depth >= lastDepth || parent.height === 0) continue;
    const children = boxes.childrenOf(parent);
    const part = parent === top && span ? span : { rank: 0, count: children.length };
    const end = part.rank + part.count;
    const firstThin = Math.min(children.countFrom(THINNEST_BOX / scale), end);
    let { x } = placed;
    let { rank } = part;
    for (; rank < firstThin; rank++) {
      const box = children.at(rank) as Box;
      pending.push({ box, x, width: box.width * scale, rank, count: 1 });
      x += box.width * scale;
    }
    const rest = rank < end ? children.widthBetween(rank, end) * scale : 0;
    if (rest < THINNEST_RUN) continue;
    pending.push({ box: children.at(rank) as Box, x, width: rest, rank, count: end - rank });
  }
}

/** The rank of the sibling that lies at some share of a run's width. */
export function rankWithin(boxes: BoxTree, run: PlacedBox, share: number): number {
  const siblings = boxes.childrenOf(run.box.parent as Box);
  const last = run.rank + run.count - 1;
  let left = share * siblings.widthBetween(run.rank, last + 1);
  let { rank } = run;
  while (rank < last && (left -= siblings.widthAt(rank)) > 0) rank++;
  return rank;
}

/** What to spread over a width: the whole run or, if that would still be a blur, those near one rank. */
export function spanToSpread(
  boxes: BoxTree,
  run: PlacedBox,
  width: number,
  near: () => number,
): Span {
  const { box, rank, count } = run;
  const whole = boxes.childrenOf(box.parent as Box).widthBetween(rank, rank + count);
  const fitting = Math.ceil(width / ROOM_FOR_A_NAME);
  if ((box.width / whole) * width >= THINNEST_SPREAD || count <= fitting) return { rank, count };
  const first = Math.min(Math.max(near() - (fitting >> 1), rank), rank + count - fitting);
  return { rank: first, count: fitting };
}
