import { ESTIMATED_CALLERS_FRAME, type Frame, isFrame, ownerOf } from '@ljprof/profile';
import { addSelf, addTotal, type FunctionAmounts } from './amounts';
import { type Brood, Children } from './children';
import { type Graph, widthOf } from './graph';

/**
 * A box of a flame graph. Its children are worked out when they are first asked for, so a picture
 * costs what it shows: an inverted tree, built whole, is far larger than its profile.
 */
export interface Box extends FunctionAmounts {
  /** An index into `tree.functions`; -1 for the root. */
  readonly function: number;
  readonly parent: Box | undefined;
  /** 0 for the root, which stands for the whole profile. */
  readonly depth: number;
  /** In the same unit as the root's width. */
  readonly width: number;
  /** The rows beneath this box. */
  height: number;
  /** Its node in the call tree, unless it is inverted. */
  node: number;
  /** If it is inverted: each leaf that it holds, and that leaf's ancestor here. */
  pairs: number[] | undefined;
  children: Children<Box> | undefined;
}

const ROOT_FRAME: Frame = { kind: 'group', name: 'all' };
const NONE = -1;

export class BoxTree {
  readonly root: Box;
  /** The rows beneath each node of the call tree. */
  private readonly heights: Int32Array;
  /** Scratch for `callersOf`: each function's place among the callers, plus one. */
  private memberOfFunction: Int32Array | undefined;

  constructor(
    readonly graph: Graph,
    readonly inverted = false,
  ) {
    const { tree, after, before } = graph;
    const root = (this.root = this.newBox(
      NONE,
      undefined,
      widthOf(graph, after.sum, before?.sum ?? 0),
    ));
    const heights = (this.heights = new Int32Array(tree.parent.length));
    for (let node = heights.length - 1; node >= 0; node--) {
      if (after.total[node] === 0 && !before) continue;
      const parent = tree.parent[node];
      if (parent === NONE) root.height = Math.max(root.height, heights[node] + 1);
      else heights[parent] = Math.max(heights[parent], heights[node] + 1);
    }
    root.total = after.sum;
    root.totalBefore = before?.sum ?? 0;
    root.totalSpread = before?.spread.sum ?? 0;
  }

  childrenOf(box: Box): Children<Box> {
    return (box.children ??= new Children(
      this.inverted ? this.callersOf(box) : this.calleesOf(box),
    ));
  }

  private newBox(functionIndex: number, parent: Box | undefined, width: number): Box {
    return {
      frame: parent ? this.graph.tree.functions[functionIndex] : ROOT_FRAME,
      function: functionIndex,
      parent,
      depth: parent ? parent.depth + 1 : 0,
      width,
      height: 0,
      node: NONE,
      pairs: undefined,
      children: undefined,
      isCaller: false,
      self: 0,
      total: 0,
      traced: 0,
      estimated: 0,
      selfBefore: 0,
      totalBefore: 0,
      selfSpread: 0,
      totalSpread: 0,
    };
  }

  private calleesOf(box: Box): Brood<Box> {
    const { graph } = this;
    const { tree, end, after, before } = graph;
    const last = box.node === NONE ? end.length : end[box.node];
    const [nodes, functions, widths]: number[][] = [[], [], []];
    for (let node = box.node + 1; node < last; node = end[node]) {
      const width = widthOf(graph, after.total[node], before ? before.total[node] : 0);
      if (width === 0) continue;
      nodes.push(node);
      functions.push(tree.function[node]);
      widths.push(width);
    }
    const make = (member: number): Box => {
      const child = this.newBox(functions[member], box, widths[member]);
      child.node = nodes[member];
      child.height = this.heights[child.node];
      addSelf(child, graph, child.node);
      addTotal(child, graph, child.node);
      return child;
    };
    return { functions, widths, make, hasNode: (member, test) => test(nodes[member]) };
  }

  /** Each leaf of a box, and its ancestor in the next row. */
  private pairsBeneath({ pairs }: Box): number[] {
    const { tree, after, before } = this.graph;
    const next: number[] = [];
    for (let node = 0; !pairs && node < after.self.length; node++) {
      if (after.self[node] > 0 || (before && before.self[node] > 0)) next.push(node, node);
    }
    for (let at = 0; pairs && at < pairs.length; at += 2) {
      const parent = tree.parent[pairs[at + 1]];
      if (parent !== NONE) next.push(pairs[at], parent);
    }
    return next;
  }

  private callersOf(box: Box): Brood<Box> {
    const { graph } = this;
    const { tree, after, before } = graph;
    const pairs = this.pairsBeneath(box);
    const memberOf = (this.memberOfFunction ??= new Int32Array(tree.functions.length));
    // Each member's pairs are a list, from its last back to its first.
    const [functions, widths, lastPair]: number[][] = [[], [], []];
    const earlierPair = new Int32Array(pairs.length / 2);
    for (let pair = 0; pair < earlierPair.length; pair++) {
      const leaf = pairs[2 * pair];
      const caller = tree.function[pairs[2 * pair + 1]];
      if (memberOf[caller] === 0) {
        memberOf[caller] = functions.push(caller);
        widths.push(0);
        lastPair.push(NONE);
      }
      const member = memberOf[caller] - 1;
      widths[member] += widthOf(graph, after.self[leaf], before ? before.self[leaf] : 0);
      earlierPair[pair] = lastPair[member];
      lastPair[member] = pair;
    }
    for (const caller of functions) memberOf[caller] = 0;

    const hasNode = (member: number, test: (node: number) => boolean): boolean => {
      let pair = lastPair[member];
      while (pair !== NONE && !test(pairs[2 * pair + 1])) pair = earlierPair[pair];
      return pair !== NONE;
    };
    const make = (member: number): Box => {
      const own: number[] = [];
      for (let pair = lastPair[member]; pair !== NONE; pair = earlierPair[pair]) {
        own.push(pairs[2 * pair], pairs[2 * pair + 1]);
      }
      return this.fillInverted(this.newBox(functions[member], box, widths[member]), own);
    };
    return { functions, widths, make, hasNode };
  }

  private fillInverted(box: Box, pairs: number[]): Box {
    const { tree, after, before, traced } = this.graph;
    const isUnderTrace = traced && box.depth === 2 && box.parent?.frame.kind === 'trace';
    for (let at = 0; at < pairs.length; at += 2) {
      addTotal(box, this.graph, pairs[at], 'self');
      // A function's traces are leaves of their own, so its time in them is in the row beneath.
      if (box.depth === 1) addSelf(box, { after, before }, pairs[at]);
      else if (isUnderTrace && ownerOf(tree, pairs[at]) === box.function) {
        box.self = box.traced += after.self[pairs[at]];
      }
      box.height = Math.max(box.height, tree.depth[pairs[at + 1]]);
    }
    if (box.parent?.estimated || isFrame(box.frame, ESTIMATED_CALLERS_FRAME))
      box.estimated = box.total;
    box.isCaller = box.depth > 1 && box.traced === 0;
    box.pairs = pairs;
    return box;
  }
}

/** A box's ancestors and itself, from the root. */
export function pathTo(box: Box): Box[] {
  const path: Box[] = [];
  for (let at: Box | undefined = box; at; at = at.parent) path.push(at);
  return path.reverse();
}
