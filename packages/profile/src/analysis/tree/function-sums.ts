import type { Frame } from '../../model/profile';
import { NO_STACK } from '../../model/stack-builder';

/** A tree of functions, without its values. Its nodes are in depth-first order. */
export interface TreeShape {
  readonly functions: readonly Frame[];
  /** -1 for a root. */
  readonly parent: Int32Array;
  /** An index into `functions`. */
  readonly function: Int32Array;
  /** 0 for a root. */
  readonly depth: Int32Array;
}

/** A value for each node, or for each function. */
export interface Sums {
  readonly self: Float64Array;
  readonly total: Float64Array;
}

/** From values by node to values by function. */
export function sumByFunction(tree: TreeShape, nodes: Sums): Sums {
  const self = new Float64Array(tree.functions.length);
  const total = new Float64Array(tree.functions.length);
  const timesOnPath = new Int32Array(tree.functions.length);
  const { function: functionOf, depth } = tree;
  const path = new Int32Array(functionOf.length);
  let pathLength = 0;
  for (let node = 0; node < functionOf.length; node++) {
    const current = functionOf[node];
    while (pathLength > depth[node]) timesOnPath[path[--pathLength]]--;
    path[pathLength++] = current;
    self[current] += nodes.self[node];
    if (timesOnPath[current]++ === 0) total[current] += nodes.total[node];
  }
  return { self, total };
}

/** A trace is its function, compiled: the Lua function that calls it answers for its value. */
export function answersFor(caller: Frame | undefined, frame: Frame): boolean {
  return frame.kind === 'trace' && caller?.kind === 'lua';
}

/** The function that answers for a node's self value. */
export function ownerOf(
  { functions, function: functionOf, parent }: TreeShape,
  node: number,
): number {
  if (parent[node] === NO_STACK) return functionOf[node];
  const caller = functionOf[parent[node]];
  return answersFor(functions[caller], functions[functionOf[node]]) ? caller : functionOf[node];
}

/** Without any, each node answers for itself, and no frame need be looked at for it. */
export function hasTraces({ functions }: TreeShape): boolean {
  return functions.some(({ kind }) => kind === 'trace');
}

/** Self values by the function that answers for them. */
export function sumByOwner(tree: TreeShape, self: Float64Array): Float64Array {
  const sums = new Float64Array(tree.functions.length);
  const mayDiffer = hasTraces(tree);
  for (let node = 0; node < self.length; node++)
    sums[mayDiffer ? ownerOf(tree, node) : tree.function[node]] += self[node];
  return sums;
}
