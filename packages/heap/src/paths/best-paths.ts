import { withRoom } from '@ljprof/base';
import { type HeapGraph, operandOf, operationOf, ROOT } from '../graph/graph';
import { Operation, Root } from '../stream/records';
import type { Follower } from './follow';
import type { PathTree } from './path-tree';

/** How much a programmer would dislike each kind of step. An object gets the path whose steps add up to the least. */
const COSTS = new Uint8Array(16);
COSTS[Operation.Value] = 2;
COSTS[Operation.Local] = 4;
COSTS[Operation.Upvalue] = 7;
COSTS[Operation.Element] = 8;
COSTS[Operation.Key] = 9;
COSTS[Operation.Code] = 12;
COSTS[Operation.Metatable] = COSTS[Operation.Environment] = 20;
COSTS[Operation.Content] = COSTS[Operation.Tuple] = COSTS[Operation.Root] = 1;
/** Where a thread stands changes from moment to moment, so nearly any path from a global is better. */
const HIDDEN_ROOT_COST = 60;
const BUCKETS = 128;

export interface BestPaths {
  /** The nodes that the root reaches, each after the one that it is reached from. */
  readonly order: Int32Array;
  readonly from: Int32Array;
  readonly path: Int32Array;
}

/** The collector's roots keep their own names, whatever else refers to them. What they hold may have a better path. */
function hiddenRoots({ firstEdge, target, label }: HeapGraph): Set<number> {
  const isGlobals = (edge: number): boolean => operandOf(label[edge]) === Root.Globals;
  return new Set(target.subarray(0, firstEdge[ROOT + 1]).filter((_, edge) => !isGlobals(edge)));
}

/** Dijkstra's algorithm. The costs are small integers, so its queue is a ring of buckets. */
export function findBestPaths(graph: HeapGraph, tree: PathTree, follower: Follower): BestPaths {
  const { firstEdge, target, label } = graph;
  const [order, from, path, distance] = [0, 0, 0, 0].map(() => new Int32Array(graph.kind.length));
  const buckets = Array.from({ length: BUCKETS }, () => new Int32Array(16));
  const lengths = new Int32Array(BUCKETS);
  const hidden = hiddenRoots(graph);
  let reached = 0;
  distance[ROOT] = lengths[1] = 1;
  for (let current = 1, waiting = 1; waiting > 0; current++) {
    const [bucket, length] = [buckets[current % BUCKETS], lengths[current % BUCKETS]];
    // In the order of their addresses, nodes are near each other in every column.
    if (length > 1000) bucket.subarray(0, length).sort();
    for (let index = 0; index < length; index++) {
      const node = bucket[index];
      if (distance[node] !== current) continue;
      order[reached++] = node;
      const base = from[node] === ROOT && hidden.has(node) ? current + HIDDEN_ROOT_COST : current;
      for (let edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++) {
        const next = target[edge];
        const total = base + COSTS[operationOf(label[edge])];
        const known = distance[next];
        if (known !== 0 && known < total) continue;
        const nextPath = follower.follow(path[node], node, edge);
        if (known === total && tree.hash[nextPath] >= tree.hash[path[next]]) continue;
        path[next] = nextPath;
        from[next] = node;
        if (known === total) continue;
        distance[next] = total;
        const later = total % BUCKETS;
        buckets[later] = withRoom(buckets[later], lengths[later] + 1);
        buckets[later][lengths[later]++] = next;
        waiting++;
      }
    }
    waiting -= length;
    lengths[current % BUCKETS] = 0;
    if (bucket.length > 1 << 16) buckets[current % BUCKETS] = new Int32Array(16);
  }
  return { order: order.subarray(0, reached), from, path };
}
