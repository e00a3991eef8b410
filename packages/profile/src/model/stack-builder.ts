import { PairIndex, withRoom } from '@ljprof/base';
import type { StackTable } from './profile';

/** The parent of an outermost frame. */
export const NO_STACK = -1;

const PARENT = 0;
const FRAME = 1;
const LAST_CHILD = 2;
const LAST_CHILD_FRAME = 3;
const STACK_SIZE = 4;
/** No frame has this index, not even a missing one. */
const NO_FRAME = -(2 ** 31);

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
  /** `STACK_SIZE` integers for each stack, after those of `NO_STACK`. */
  private stacks = new Int32Array(64 * STACK_SIZE).fill(NO_FRAME, 0, STACK_SIZE);

  get size(): number {
    return this.index.size;
  }

  /** The stack that is `parent` and then `frame`. */
  child(parent: number, frame: number): number {
    const at = (parent + 1) * STACK_SIZE;
    // Most stacks are extended in one way only, and that is found without the hash table.
    if (this.stacks[at + LAST_CHILD_FRAME] !== frame) {
      const child = this.intern(parent, frame);
      this.stacks[at + LAST_CHILD] = child;
      this.stacks[at + LAST_CHILD_FRAME] = frame;
    }
    return this.stacks[at + LAST_CHILD];
  }

  finish(): StackTable {
    const column = (field: number): Int32Array =>
      new Int32Array(this.size).map((_, stack) => this.stacks[(stack + 1) * STACK_SIZE + field]);
    return { parent: column(PARENT), frame: column(FRAME) };
  }

  private intern(parent: number, frame: number): number {
    const known = this.index.size;
    const stack = this.index.intern(parent, frame);
    if (stack === known) {
      const at = (stack + 1) * STACK_SIZE;
      this.stacks = withRoom(this.stacks, at + STACK_SIZE);
      this.stacks[at + PARENT] = parent;
      this.stacks[at + FRAME] = frame;
      this.stacks[at + LAST_CHILD_FRAME] = NO_FRAME;
    }
    return stack;
  }
}
