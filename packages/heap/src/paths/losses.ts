import type { Snapshot } from '../stream/snapshot-reader';
import type { BestPaths } from './best-paths';
import type { Contents } from './contents';
import { EMPTY_PATH, type PathTree } from './path-tree';

/** If fewer of the records on a path lost an object, and each after a short wait, their amount stands. */
const LEAST_SHARE = 0.02;

/** For each path, the references that go round a list or a tree. There one object may lead to any number of others. */
function countLinks({ graph }: Snapshot, tree: PathTree, { path }: BestPaths): Int32Array {
  const { firstEdge, target } = graph;
  const links = new Int32Array(tree.size);
  for (let node = 1; node < path.length; node++) {
    const own = path[node];
    for (let edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++)
      if (path[target[edge]] === own || path[target[edge]] === tree.parent[own]) links[own]++;
  }
  return links;
}

/** The paths below which the walk may have lost any amount. */
export function findLosses(
  snapshot: Snapshot,
  tree: PathTree,
  best: BestPaths,
  { count }: Contents,
): number[] {
  const pathOf = (node: number): number => best.path[node] ?? EMPTY_PATH;
  const holders = new Map<number, number>();
  for (const path of Array.from(snapshot.freedFrom, pathOf))
    holders.set(path, (holders.get(path) ?? 0) + 1);
  const links = holders.size > 0 ? countLinks(snapshot, tree, best) : [];
  const share = snapshot.facts.get('freedAfterLongWait') ? 0 : LEAST_SHARE;
  const freed = [...holders]
    .filter(([path, lost]) => Math.max(lost, links[path]) >= share * count[path])
    .map(([path]) => path);
  const paths = new Set([...Array.from(snapshot.cutLists, pathOf), ...freed]);
  return [...paths].filter((path) => path !== EMPTY_PATH);
}
