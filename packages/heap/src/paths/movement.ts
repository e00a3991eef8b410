// A walk takes time, so an object that moves may be found in two places, or in none. The walk reads a sample of the
// small tables twice, and all places that have changed. What they lost in between tells where that may have happened.

import type { FirstReadings } from '../graph/build-graph';
import type { HeapGraph } from '../graph/graph';
import type { BestPaths } from './best-paths';
import type { Follower } from './follow';
import { EMPTY_PATH, type PathTree } from './path-tree';

/** An amount is uncertain if the objects that moved are this share of its own. */
const LEAST_SHARE = 0.02;
/** An object with more holders, such as the name of a state, is not lost or shared because one lets go. */
const MOST_HOLDERS = 8;
const LEAST_LARGE_EDGES = 128;
const LEAST_LARGE_ENTRIES = 64;

/** Of the references by which a path was taken when they were first read. */
interface Losses {
  references: number;
  cut: number;
  /** Those that were cut, and whose object is still held. */
  moved: number;
  /** Whether a table that lost one is too small to be read again whenever it changes. */
  isSmall: boolean;
  /** The path of the objects that had them. */
  readonly holder: number;
}

export class Movement {
  private readonly losses = new Map<number, Losses>();

  constructor(
    { firstEdge, target, detail }: HeapGraph,
    private readonly tree: PathTree,
    follower: Follower,
    { path }: BestPaths,
    firstReadings: FirstReadings,
  ) {
    const holderCounts = new Uint8ClampedArray(path.length);
    for (let edge = 0; edge < target.length; edge++) holderCounts[target[edge]]++;
    const heldBy = new Int32Array(path.length);
    for (const [node, edges] of firstReadings) {
      const holder = path[node];
      if (holder === EMPTY_PATH) continue;
      for (let edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++)
        heldBy[target[edge]] = node;
      for (let at = 0; at < edges.length; at += 2) {
        const held = edges[at];
        const taken = follower.followLabel(holder, node, held, edges[at + 1]);
        const losses = this.losses.get(taken) ?? {
          references: 0,
          cut: 0,
          moved: 0,
          isSmall: false,
          holder,
        };
        this.losses.set(taken, losses);
        losses.references++;
        if (heldBy[held] === node || holderCounts[held] > MOST_HOLDERS) continue;
        losses.cut++;
        if (path[held] === EMPTY_PATH) continue;
        losses.moved++;
        losses.isSmall ||=
          edges.length / 2 < LEAST_LARGE_EDGES && detail[node] < LEAST_LARGE_ENTRIES;
      }
    }
  }

  /** The paths of objects that move among many tables, or along a list. A large table is read at one moment. */
  pathsAmongMany(isPlural: Uint8Array): number[] {
    return [...this.losses]
      .filter(([path, { references, moved, isSmall, holder }]) => {
        // One link that changes may cut off the whole rest of a list.
        const isEnough = isPlural[holder] && moved >= LEAST_SHARE * references;
        return isSmall && (isEnough || this.isList(path, holder, isPlural));
      })
      .map(([path]) => path);
  }

  /** Whether movement could be why `shared` of the `count` objects that a path leads to have a second holder. */
  mayExplain(path: number, shared: number, count: number): boolean {
    for (let each = path; each !== EMPTY_PATH; each = this.tree.parent[each]) {
      const { references = 1, cut = 0, moved = 0 } = this.losses.get(each) ?? {};
      // A table that was dropped on the way still seems to hold what it held.
      if (((each === path ? moved : cut) / references) * count >= LEAST_SHARE * shared) return true;
    }
    return false;
  }

  private isList(path: number, holder: number, isPlural: Uint8Array): boolean {
    const isHead = !isPlural[holder] && this.tree.lastStep(path).kind !== 'element';
    return isPlural[path] === 1 && (isHead || path === holder);
  }
}
