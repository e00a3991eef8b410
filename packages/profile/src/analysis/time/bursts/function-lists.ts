import { groupFunctions } from '../../../model/functions';
import {
  CALLERS_UNKNOWN_FRAME,
  ESTIMATED_CALLERS_FRAME,
  isFrame,
  JIT_CODE_FRAME,
  UNKNOWN_FRAME,
} from '../../../model/known-frames';
import { valuesOf } from '../../../model/metrics';
import type { Frame, Profile } from '../../../model/profile';
import { NO_STACK } from '../../../model/stack-builder';
import { totalsOf } from '../../tree/call-tree';
import { answersFor } from '../../tree/function-sums';

export const END = -1;

/**
 * For each row, a linked list of the functions that it was recorded to be in, innermost first. Rows
 * share the tails of their lists. A function that recurs may be in one list twice.
 */
export interface FunctionLists {
  readonly functions: readonly Frame[];
  /** The first link of each row, or `END`. */
  readonly first: Int32Array;
  readonly next: Int32Array;
  /** An index into `functions`. */
  readonly function: Int32Array;
}

const NOT_CODE = [CALLERS_UNKNOWN_FRAME, ESTIMATED_CALLERS_FRAME, JIT_CODE_FRAME, UNKNOWN_FRAME];

/** Leaves out the functions with fewer than `fewestSamples`, and the roots of every sample. */
export function functionListsOf(profile: Profile, fewestSamples: number): FunctionLists {
  const { frames: functions, ofFrame } = groupFunctions(profile.frames);
  const { parent, frame } = profile.stacks;
  const samples = valuesOf(profile, 'samples');
  const self = new Float64Array(parent.length);
  let sum = 0;
  for (let row = 0; row < samples.length; row++) {
    self[profile.rows.stack[row]] += samples[row];
    sum += samples[row];
  }
  const total = totalsOf(parent, self);
  const atMost = new Float64Array(functions.length);
  for (let stack = 0; stack < parent.length; stack++) atMost[ofFrame[frame[stack]]] += total[stack];
  const isWanted = functions.map(
    (each, index) =>
      atMost[index] >= fewestSamples &&
      each.kind !== 'group' &&
      !NOT_CODE.some((known) => each.name === known.name),
  );
  const estimateMark = functions.findIndex((each) => isFrame(each, ESTIMATED_CALLERS_FRAME));

  // A link is a stack.
  const functionOf = new Int32Array(parent.length);
  const next = new Int32Array(parent.length);
  const first = new Int32Array(parent.length);
  for (let stack = 0; stack < parent.length; stack++) {
    const current = (functionOf[stack] = ofFrame[frame[stack]]);
    const caller = parent[stack] === NO_STACK ? END : functionOf[parent[stack]];
    next[stack] = caller === END || current === estimateMark ? END : first[parent[stack]];
    const isListed =
      isWanted[current] &&
      current !== caller &&
      total[stack] < sum &&
      (caller === END || !answersFor(functions[caller], functions[current]));
    first[stack] = isListed ? stack : next[stack];
  }
  return {
    functions,
    first: profile.rows.stack.map((stack) => first[stack]),
    next,
    function: functionOf,
  };
}
