// An element that two containers hold is retained by neither, and moves to a path that names them both. An object
// with a name of its own keeps it, and so does one that a variable merely points to as well: the other holder is noted.

import { sharedText } from '@ljprof/profile';
import { type HeapGraph, operationOf } from '../graph/graph';
import { Kind, Operation } from '../stream/records';
import type { BestPaths } from './best-paths';
import type { Follower } from './follow';
import type { Movement } from './movement';
import { EMPTY_PATH, type PathTree } from './path-tree';
import type { PathTexts } from './wording';

const NONE = 0;

/** For each path, how many objects are on it, not counting the upvalues and tuples that go with them. */
function countObjects({ kind }: HeapGraph, tree: PathTree, { order, path }: BestPaths): Int32Array {
  const counts = new Int32Array(tree.size);
  for (let index = 1; index < order.length; index++)
    if (isPrincipal(kind[order[index]])) counts[path[order[index]]]++;
  return counts;
}

export function isPrincipal(kind: number): boolean {
  return kind !== Kind.Upvalue && kind !== Kind.Tuple && kind !== Kind.Prototype;
}

/** Whether each path stands for many objects, or lies below one that does. */
function findPlurals(tree: PathTree, counts: Int32Array): Uint8Array {
  const isPlural = new Uint8Array(counts.length);
  for (let path = 1; path < counts.length; path++) {
    const { kind } = tree.lastStep(path);
    const isMany = kind === 'element' || (counts[path] > 1 && kind !== 'frame' && kind !== 'root');
    isPlural[path] = isMany ? 1 : isPlural[tree.parent[path]];
  }
  return isPlural;
}

export interface OtherHolder {
  readonly path: number;
  /** How many of the objects it holds. */
  count: number;
  /** Whether it is a table, and not a variable. */
  readonly isData: boolean;
}

interface Context {
  readonly graph: HeapGraph;
  readonly tree: PathTree;
  readonly follower: Follower;
  readonly texts: PathTexts;
  readonly dominator: Int32Array;
  readonly movement: Movement;
}

export interface Sharing {
  /** Of the paths that stay. */
  readonly otherHolders: ReadonlyMap<number, OtherHolder>;
  /** The paths whose objects moved during the walk, so that their amounts and their sharing are uncertain. */
  readonly moving: readonly number[];
}

/**
 * For each node, the best path by which something outside its container holds it: positive for a table, and negative
 * for a variable.
 */
function findOtherPaths(
  { graph, tree, follower, dominator }: Context,
  best: BestPaths,
): Int32Array {
  const { firstEdge, target, label, kind } = graph;
  const { order, from, path } = best;
  const other = new Int32Array(path.length);
  const isCode = (each: number): boolean => tree.lastStep(each).kind === 'code';
  for (let index = 1; index < order.length; index++) {
    const node = order[index];
    for (let edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++) {
      const next = target[edge];
      if (dominator[next] === from[next] || path[node] === path[from[next]]) continue;
      const operation = operationOf(label[edge]);
      const isData = operation <= Operation.Value;
      if (!isData && operation !== Operation.Local && kind[node] !== Kind.Upvalue) continue;
      if (isCode(path[node]) || isCode(path[next])) continue;
      const container = tree.parent[path[next]];
      const isInside = tree.commonAncestor(path[node], container) === container;
      // Two fields of one record are two holders, where two references within one container are not.
      const isSibling =
        isInside &&
        tree.lastStep(path[next]).kind !== 'element' &&
        tree.commonAncestor(path[node], path[next]) !== path[next];
      if (isInside && !isSibling) continue;
      const candidate = follower.follow(path[node], node, edge);
      const known = other[next];
      if (candidate === path[next] || (known > 0 && !isData)) continue;
      if (known === NONE || (known < 0 && isData) || isBetter(tree, candidate, Math.abs(known)))
        other[next] = isData ? candidate : -candidate;
    }
  }
  return other;
}

function isBetter({ depth, hash }: PathTree, path: number, than: number): boolean {
  return depth[path] === depth[than] ? hash[path] < hash[than] : depth[path] < depth[than];
}

/** Moves shared elements, and all below them, in `best.path`. */
export function separateShared(context: Context, best: BestPaths): Sharing {
  const { graph, tree, texts, dominator, movement } = context;
  const { order, from, path } = best;
  const other = findOtherPaths(context, best);
  const counts = countObjects(graph, tree, best);
  const isPlural = findPlurals(tree, counts);
  const plain = path.slice();

  // The nodes of a list that a map also holds refer only to each other. The list's own holder is found at its ends.
  const entrance = new Int32Array(isPlural.length);
  for (let index = 1; index < order.length; index++) {
    const node = order[index];
    if (other[node] <= 0) continue;
    const known = entrance[plain[node]];
    if (known === NONE || isBetter(tree, other[node], known)) entrance[plain[node]] = other[node];
  }

  const sharedPaths = new Map<number, { path: number; holders: number[]; count: number }>();
  function sharedPath(first: number, second: number): number {
    const key = first * isPlural.length + second;
    let shared = sharedPaths.get(key);
    if (shared === undefined) {
      const step = tree.stepNumber('shared', sharedText(texts.of(first), texts.of(second)));
      const extended = tree.extend(tree.commonAncestor(first, second), step);
      sharedPaths.set(key, (shared = { path: extended, holders: [first, second], count: 0 }));
    }
    shared.count++;
    return shared.path;
  }

  const others = new Map<number, OtherHolder>();
  for (let index = 1; index < order.length; index++) {
    const node = order[index];
    const own = plain[node];
    const holder = from[node];
    const container = tree.parent[own];
    const escapes =
      dominator[node] !== holder &&
      tree.commonAncestor(plain[dominator[node]], container) !== container;
    const second = other[node] > 0 ? other[node] : escapes ? entrance[own] : NONE;
    const isOutside = second !== NONE && tree.commonAncestor(second, container) !== container;
    // A list with two ends is entered from both, and each half leads into the other.
    const isHalf = entrance[entrance[own]] === own && !isPlural[container];
    const isMutual = isHalf && dominator[node] !== holder && plain[dominator[node]] !== own;
    if (isPlural[own] && isMutual) path[node] = sharedPath(own, entrance[own]);
    else if (isPlural[own] && isOutside) path[node] = sharedPath(own, second);
    else if (path[holder] !== plain[holder] && container !== EMPTY_PATH)
      path[node] =
        own === plain[holder]
          ? path[holder]
          : tree.extend(path[holder], tree.step[own], tree.whereabouts[own]);
    else if (other[node] !== NONE) {
      const known = others.get(own) ?? {
        path: Math.abs(other[node]),
        count: 0,
        isData: other[node] > 0,
      };
      known.count++;
      others.set(own, known);
    }
  }
  const doubted = [...sharedPaths.values()].filter(({ holders, count }) =>
    holders.some((holder) => movement.mayExplain(holder, count, count + counts[holder])),
  );
  const moving = [...doubted.map((shared) => shared.path), ...movement.pathsAmongMany(isPlural)];
  return { otherHolders: others, moving };
}
