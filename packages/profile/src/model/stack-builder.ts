import { PairIndex, withRoom } from '@ljprof/base';
import type { StackTable } from './profile';

/** The parent of an outermost frame. */
export const NO_STACK = -1;

const PARENT = 0;
const FRAME = 1;
const LINE = 2;
const LAST_CHILD = 3;
const LAST_CHILD_LOCATION = 4;
const STACK_SIZE = 5;
/** No location has this number, not even a missing frame's. */
const NO_LOCATION = -(2 ** 31);

/** For each stack, how many frames are outside its innermost. */
export function depthsOf({ parent }: StackTable): Int32Array {
  const depth = new Int32Array(parent.length);
  for (let stack = 0; stack < parent.length; stack++) {
    if (parent[stack] !== NO_STACK) depth[stack] = depth[parent[stack]] + 1;
  }
  return depth;
}

/** Builds a `StackTable` that holds each stack once. */
export class StackBuilder {
  private readonly index = new PairIndex();
  private readonly locations = new PairIndex();
  /** `STACK_SIZE` integers for each stack, after those of `NO_STACK`. */
  private stacks = new Int32Array(64 * STACK_SIZE).fill(NO_LOCATION, 0, STACK_SIZE);

  get size(): number {
    return this.index.size;
  }

  parentOf(stack: number): number {
    return this.stacks[(stack + 1) * STACK_SIZE + PARENT];
  }

  /** The stack that is `parent` and then `frame`, which runs `line` if that is not 0. */
  child(parent: number, frame: number, line = 0): number {
    // Without a line, a location has its frame's number. The others count down from -2.
    const location = line === 0 ? frame : -2 - this.locations.intern(frame, line);
    const at = (parent + 1) * STACK_SIZE;
    // Most stacks are extended in one way only, and that is found without the hash table.
    if (this.stacks[at + LAST_CHILD_LOCATION] !== location) {
      const child = this.intern(parent, location, frame, line);
      this.stacks[at + LAST_CHILD] = child;
      this.stacks[at + LAST_CHILD_LOCATION] = location;
    }
    return this.stacks[at + LAST_CHILD];
  }

  finish(): StackTable {
    const column = (field: number): Int32Array =>
      new Int32Array(this.size).map((_, stack) => this.stacks[(stack + 1) * STACK_SIZE + field]);
    return {
      parent: column(PARENT),
      frame: column(FRAME),
      ...(this.locations.size > 0 && { line: column(LINE) }),
    };
  }

  private intern(parent: number, location: number, frame: number, line: number): number {
    const known = this.index.size;
    const stack = this.index.intern(parent, location);
    if (stack === known) {
      const at = (stack + 1) * STACK_SIZE;
      this.stacks = withRoom(this.stacks, at + STACK_SIZE);
      this.stacks[at + PARENT] = parent;
      this.stacks[at + FRAME] = frame;
      this.stacks[at + LINE] = line;
      this.stacks[at + LAST_CHILD_LOCATION] = NO_LOCATION;
    }
    return stack;
  }
}
