import { HashIndex, hashOfText, NOT_FOUND } from '@ljprof/base';
import { UNKNOWN_FRAME } from './known-frames';
import type { Frame } from './profile';

/** The distinct functions among some frames: those of one kind and name are one function. */
export interface Functions {
  /** One frame that stands for each function. */
  readonly frames: readonly Frame[];
  /** The function of each of the given frames. */
  readonly ofFrame: Int32Array;
}

/** By code unit, so that the order does not depend on the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a === b ? 0 : 1;
}

type Identity = { readonly name: string; readonly kind: string };

/** A sample with no frames and an address with no symbol are equally unknown. */
function kindOf({ name, kind }: Identity): string {
  return name === UNKNOWN_FRAME.name ? UNKNOWN_FRAME.kind : kind;
}

/** 0 for the frames of one function. */
export function compareFunctions(a: Identity, b: Identity): number {
  return compareText(a.name, b.name) || compareText(kindOf(a), kindOf(b));
}

/** Puts a frame that knows its file before one that does not, and then the earliest line. */
function comparePlaces(a: Frame, b: Frame): number {
  return (
    Number(a.file === undefined) - Number(b.file === undefined) ||
    compareText(a.file ?? '', b.file ?? '') ||
    (a.line ?? 0) - (b.line ?? 0) ||
    compareText(a.kind, b.kind)
  );
}

function number(frames: readonly Frame[]): Functions {
  const numbers = new HashIndex();
  const functions: Frame[] = [];
  const ofFrame = new Int32Array(frames.length).fill(NOT_FOUND);
  for (let at = 0; at < frames.length; at++) {
    const frame = frames[at];
    if (frame.kind === 'group') continue;
    const index = numbers.intern(
      hashOfText(frame.name),
      (known) => compareFunctions(functions[known], frame) === 0,
    );
    if (index === functions.length || comparePlaces(frame, functions[index]) < 0)
      functions[index] = frame;
    ofFrame[at] = index;
  }
  return { frames: functions, ofFrame };
}

function sort(frames: readonly Frame[]): Functions {
  // Most of the time goes to cache misses, and a list of the names spares those of the frames.
  const names = frames.map(({ name }) => name);
  const order = frames
    .map((_, index) => index)
    .sort(
      (a, b) =>
        compareText(names[a], names[b]) ||
        compareFunctions(frames[a], frames[b]) ||
        comparePlaces(frames[a], frames[b]),
    );
  const functions: Frame[] = [];
  const ofFrame = new Int32Array(frames.length);
  let last: Frame | undefined;
  for (let at = 0; at < order.length; at++) {
    const frame = frames[order[at]];
    if (last === undefined || compareFunctions(last, frame) !== 0) functions.push((last = frame));
    ofFrame[order[at]] = functions.length - 1;
  }
  return { frames: functions, ofFrame };
}

/** Grouping is most of the work of a table, and a report has many tables of one profile. */
function remembered(
  group: (frames: readonly Frame[]) => Functions,
  known = new WeakMap<readonly Frame[], Functions>(),
): typeof group {
  return (frames) => {
    let functions = known.get(frames);
    // A list that is still being built has grown since.
    if (functions?.ofFrame.length !== frames.length) known.set(frames, (functions = group(frames)));
    return functions;
  };
}

const sorted = new WeakMap<readonly Frame[], Functions>();

/** In the order of their names, so the result does not depend on the order of the frames. */
export const groupFunctions = remembered(sort, sorted);

/** Spares `groupFunctions` its work, given the `ofFrame` that it made of equal frames. */
export function adoptFunctions(frames: readonly Frame[], ofFrame: Int32Array): void {
  const functions: Frame[] = [];
  for (let at = 0; at < frames.length; at++) {
    const known = ofFrame[at] < functions.length ? functions[ofFrame[at]] : undefined;
    if (!known || comparePlaces(frames[at], known) < 0) functions[ofFrame[at]] = frames[at];
  }
  sorted.set(frames, { frames: functions, ofFrame });
}

/** In no order, and in linear time. A group is no function here, and has `NOT_FOUND`. */
export const numberFunctions = remembered(number);
