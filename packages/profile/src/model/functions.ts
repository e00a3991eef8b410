import type { Frame } from './profile';

/** The distinct functions among some frames: those of one kind and name are one function. */
export interface Functions {
  /** One frame that stands for each function, in the order of their names. */
  readonly frames: readonly Frame[];
  /** The function of each of the given frames. */
  readonly ofFrame: Int32Array;
}

/** By code unit, so that the order does not depend on the locale. */
export function compareText(a: string, b: string): number {
  return a === b ? 0 : a < b ? -1 : 1;
}

function compareFunctions(a: Frame, b: Frame): number {
  return compareText(a.name, b.name) || compareText(a.kind, b.kind);
}

/** Puts a frame that knows its file before one that does not, and then the earliest line. */
function comparePlaces(a: Frame, b: Frame): number {
  return (
    Number(a.file === undefined) - Number(b.file === undefined) ||
    compareText(a.file ?? '', b.file ?? '') ||
    (a.line ?? 0) - (b.line ?? 0)
  );
}

function sortFunctions(frames: readonly Frame[]): Functions {
  const order = frames
    .map((_, index) => index)
    .sort((a, b) => compareFunctions(frames[a], frames[b]) || comparePlaces(frames[a], frames[b]));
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

/** Sorting by name is most of the work of a table, and a report has many tables of one profile. */
const known = new WeakMap<readonly Frame[], Functions>();

/** The result does not depend on the order of the frames. */
export function groupFunctions(frames: readonly Frame[]): Functions {
  let functions = known.get(frames);
  // A list that is still being built has grown since.
  if (functions?.ofFrame.length !== frames.length) {
    known.set(frames, (functions = sortFunctions(frames)));
  }
  return functions;
}
