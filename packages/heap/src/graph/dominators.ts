// The algorithm of Lengauer and Tarjan, with path compression and no recursion. Semi-NCA is simpler, but takes
// quadratic time on a long list whose values are also in a table.

import { withRoom } from '@ljprof/base';
import { type Edges, ROOT } from './graph';

/** A depth-first search. Nodes are known by their numbers in it, which start at 1. */
interface Search {
  readonly count: number;
  readonly nodeOf: Int32Array;
  readonly parent: Int32Array;
  /** Each number's other predecessors, as linked lists: `others` has pairs of a number and the next pair's place. */
  readonly firstOther: Int32Array;
  readonly others: Int32Array;
}

/** `numberOf` and `nextEdge` are its working memory. */
function search({ firstEdge, target }: Edges, numberOf: Int32Array, nextEdge: Int32Array): Search {
  const [nodeOf, parent, firstOther] = [0, 0, 0].map(() => new Int32Array(firstEdge.length));
  let others = new Int32Array(1024);
  let length = 2;
  let count = 1;
  numberOf[ROOT] = 1;
  for (let current = 1; current !== 0;) {
    if (nextEdge[current] === firstEdge[nodeOf[current] + 1]) {
      current = parent[current];
      continue;
    }
    const node = target[nextEdge[current]++];
    const known = numberOf[node];
    if (known === 0) {
      numberOf[node] = ++count;
      nodeOf[count] = node;
      parent[count] = current;
      nextEdge[count] = firstEdge[node];
      current = count;
    } else if (parent[known] !== current && others[firstOther[known]] !== current) {
      others = withRoom(others, length + 2);
      others[length] = current;
      others[length + 1] = firstOther[known];
      firstOther[known] = length;
      length += 2;
    }
  }
  return { count, nodeOf, parent, firstOther, others };
}

/**
 * For each node, its immediate dominator: the nearest node that every path from the root to it goes through. It is -1
 * for the root, and for a node that the root does not reach.
 */
export function findDominators(edges: Edges): Int32Array {
  const best = new Int32Array(edges.firstEdge.length);
  const semi = new Int32Array(best.length);
  const { count, nodeOf, parent: ancestor, firstOther, others } = search(edges, best, semi);
  // The numbers whose semidominator is `w` are a ring through `bucket`, which starts at `w`.
  const bucket = new Int32Array(count + 1);
  for (let number = 0; number <= count; number++)
    best[number] = semi[number] = bucket[number] = number;
  // A number's predecessors are done with before its dominator is known.
  const dominator = firstOther;
  let path = new Int32Array(64);

  /** The number with the least semidominator between `number` and its ancestors above `last`. */
  function evaluate(number: number, last: number): number {
    if (number <= last) return number;
    let depth = 0;
    for (let at = number; ancestor[at] > last; at = ancestor[at]) {
      if (depth === path.length) path = withRoom(path, depth + 1);
      path[depth++] = at;
    }
    while (depth > 0) {
      const at = path[--depth];
      const above = ancestor[at];
      if (semi[best[above]] < semi[best[at]]) best[at] = best[above];
      ancestor[at] = ancestor[above];
    }
    return best[number];
  }

  for (let number = count; number >= 1; number--) {
    for (let member = bucket[number]; member !== number; member = bucket[member]) {
      const least = evaluate(member, number);
      dominator[member] = semi[least] < number ? least : number;
    }
    if (number === 1) break;
    let least = ancestor[number];
    for (let other = firstOther[number]; other !== 0; other = others[other + 1])
      least = Math.min(least, semi[evaluate(others[other], number)]);
    semi[number] = least;
    if (least === ancestor[number]) dominator[number] = least;
    else {
      bucket[number] = bucket[least];
      bucket[least] = number;
    }
  }

  const result = best.subarray(0, best.length - 1).fill(-1);
  for (let number = 2; number <= count; number++) {
    if (dominator[number] !== semi[number]) dominator[number] = dominator[dominator[number]];
    result[nodeOf[number]] = nodeOf[dominator[number]];
  }
  return result;
}
