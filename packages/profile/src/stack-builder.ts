import { PairIndex, withRoom } from '@ljprof/symtab';
import type { StackTable } from './model';

/** The parent of an outermost frame. */
export const NO_STACK = -1;

/** Builds a `StackTable` that holds each stack once. */
export class StackBuilder {
  private readonly index = new PairIndex();
  private parent = new Int32Array(64);
  private frame = new Int32Array(64);

  get size(): number {
    return this.index.size;
  }

  /** The stack that is `parent` and then `frame`. */
  child(parent: number, frame: number): number {
    const known = this.index.size;
    const stack = this.index.intern(parent, frame);
    if (stack === known) {
      this.parent = withRoom(this.parent, stack + 1);
      this.frame = withRoom(this.frame, stack + 1);
      this.parent[stack] = parent;
      this.frame[stack] = frame;
    }
    return stack;
  }

  finish(): StackTable {
    return { parent: this.parent.slice(0, this.size), frame: this.frame.slice(0, this.size) };
  }
}

/** A stack's frames, outermost first, as indices into the profile's frames. */
export function framesOfStack(stacks: StackTable, stack: number): number[] {
  const frames: number[] = [];
  for (let at = stack; at !== NO_STACK; at = stacks.parent[at]) frames.push(stacks.frame[at]);
  return frames.reverse();
}
