import { compareText, type ThreadCensus, type TypeCensus } from '@ljprof/profile';
import type { HeapGraph } from './graph/graph';
import type { BestPaths } from './paths/best-paths';
import { KIND_NAMES } from './paths/contents';
import { ROOT_NAMES } from './paths/follow';
import type { PathTree } from './paths/path-tree';
import { FIBERS, locationOf, placeText } from './paths/wording';
import { Kind, Root } from './stream/records';

export function countTypes({ kind, size }: HeapGraph, { order }: BestPaths): TypeCensus[] {
  const [objects, bytes] = [new Float64Array(16), new Float64Array(16)];
  for (let index = 1; index < order.length; index++) {
    objects[kind[order[index]]]++;
    bytes[kind[order[index]]] += size[order[index]];
  }
  return Object.entries(KIND_NAMES)
    .map(([number, type]) => ({ type, objects: objects[+number], bytes: bytes[+number] }))
    .filter((each) => each.objects > 0 && each.type !== KIND_NAMES[Kind.Tuple])
    .sort((a, b) => b.bytes - a.bytes);
}

export function countThreads(
  graph: HeapGraph,
  tree: PathTree,
  { order, path }: BestPaths,
): ThreadCensus[] {
  const places = new Map<string, ThreadCensus & { count: number }>();
  for (let index = 1; index < order.length; index++) {
    const node = order[index];
    if (graph.kind[node] !== Kind.Thread) continue;
    const holder = tree.lastStep(Math.max(0, tree.parent[path[node]])).text;
    if (holder === ROOT_NAMES[Root.MainThread]) continue;
    const key = `${holder === FIBERS} ${graph.detail[node]}`;
    let known = places.get(key);
    if (!known) {
      const variable = graph.variables.get(graph.detail[node]);
      const at = locationOf(variable);
      const place =
        at && !variable?.function?.name
          ? `at ${at}`
          : placeText(graph, graph.detail[node], holder === FIBERS) + (at ? ` (${at})` : '');
      places.set(
        key,
        (known = { kind: holder === FIBERS ? 'fiber' : 'coroutine', place, count: 0 }),
      );
    }
    known.count++;
  }
  return [...places.values()].sort((a, b) => b.count - a.count || compareText(a.place, b.place));
}
