import type { Functions } from '../../model/functions';
import type { StackTable } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';

/** Stacks whose `frame` is a function. Each is called a node, and comes after its parent. */
export interface FunctionStacks extends StackTable {
  /** The node that each stack of frames became. */
  readonly nodeOfStack: Int32Array;
}

/** Lists of children. `firstChild` is shifted by one, so that the roots are those of slot 0. */
export function linkChildren(
  parent: Int32Array,
  order: Int32Array,
): { firstChild: Int32Array; nextSibling: Int32Array } {
  const firstChild = new Int32Array(parent.length + 1).fill(NO_STACK);
  const nextSibling = new Int32Array(parent.length);
  for (let index = order.length - 1; index >= 0; index--) {
    const child = order[index];
    nextSibling[child] = firstChild[parent[child] + 1];
    firstChild[parent[child] + 1] = child;
  }
  return { firstChild, nextSibling };
}

/**
 * Makes one node of the stacks that run through the same functions. A node's children are all made
 * in one go, so a function's latest node tells whether it has one there, with no hash table.
 */
export function mergeByFunction(stacks: StackTable, functions: Functions): FunctionStacks {
  const size = stacks.parent.length;
  const everyStack = new Int32Array(size);
  for (let stack = 0; stack < size; stack++) everyStack[stack] = stack;
  const { firstChild, nextSibling } = linkChildren(stacks.parent, everyStack);

  const parent = new Int32Array(size);
  const frame = new Int32Array(size);
  const nodeOfStack = new Int32Array(size);
  const latestNode = new Int32Array(functions.frames.length).fill(NO_STACK);
  // The list of each node's stacks.
  const firstStack = new Int32Array(size).fill(NO_STACK);
  const nextStack = new Int32Array(size);
  let count = 0;

  function placeChildren(stack: number, parentNode: number): void {
    for (let child = firstChild[stack + 1]; child !== NO_STACK; child = nextSibling[child]) {
      const current = functions.ofFrame[stacks.frame[child]];
      let node = latestNode[current];
      if (node === NO_STACK || parent[node] !== parentNode) {
        node = latestNode[current] = count++;
        parent[node] = parentNode;
        frame[node] = current;
      }
      nodeOfStack[child] = node;
      nextStack[child] = firstStack[node];
      firstStack[node] = child;
    }
  }

  placeChildren(NO_STACK, NO_STACK);
  for (let node = 0; node < count; node++) {
    for (let stack = firstStack[node]; stack !== NO_STACK; stack = nextStack[stack])
      placeChildren(stack, node);
  }
  return { parent: parent.subarray(0, count), frame: frame.subarray(0, count), nodeOfStack };
}
