import type { Frame } from '@ljprof/profile';
import { addSelf, addTotal, type Amounts, type Graph, widthOf } from './graph';

/**
 * A box of a flame graph. Its children are worked out when they are first asked for, so a picture
 * costs what it shows: an inverted tree, built whole, is far larger than its profile.
 */
export interface Box extends Amounts {
  readonly frame: Frame;
  readonly parent: Box | undefined;
  /** 0 for the root, which stands for the whole profile. */
  readonly depth: number;
  /** `start` and `width` are in the same unit as the root's width. */
  start: number;
  width: number;
  /** The rows beneath this box. */
  height: number;
  /** Its node in the call tree, unless it is inverted. */
  node: number;
  /** If it is inverted and not yet expanded: each leaf that it holds, and that leaf's ancestor here. */
  pairs: number[] | undefined;
  children: readonly Box[] | undefined;
}

const ROOT_FRAME: Frame = { kind: 'group', name: 'all' };
const ROOT_NODE = -1;

function newBox(frame: Frame, parent: Box | undefined): Box {
  const depth = parent ? parent.depth + 1 : 0;
  return {
    frame,
    parent,
    depth,
    // Not 0: V8 would rebuild every box that was made before one of these became a float.
    start: NaN,
    width: NaN,
    height: 0,
    node: ROOT_NODE,
    pairs: undefined,
    children: undefined,
    self: 0,
    total: 0,
    selfBefore: 0,
    totalBefore: 0,
    spread: 0,
  };
}

export class BoxTree {
  readonly root = newBox(ROOT_FRAME, undefined);
  /** The rows beneath each node of the call tree. */
  private readonly heights: Int32Array;

  constructor(
    readonly graph: Graph,
    readonly inverted = false,
  ) {
    const { parent } = graph.tree;
    const { root } = this;
    this.heights = new Int32Array(parent.length);
    for (let node = parent.length - 1; node >= 0; node--) {
      const height = this.heights[node] + 1;
      if (parent[node] === ROOT_NODE) root.height = Math.max(root.height, height);
      else this.heights[parent[node]] = Math.max(this.heights[parent[node]], height);
    }
    root.total = graph.after.sum;
    root.totalBefore = graph.before?.sum ?? 0;
    root.spread = graph.before?.spread.sum ?? 0;
    root.start = 0;
    root.width = widthOf(graph, root);
  }

  /** Widest first, and by name among equals. */
  childrenOf(box: Box): readonly Box[] {
    if (box.children) return box.children;
    const children = this.inverted ? this.callersOf(box) : this.calleesOf(box);
    for (const child of children) child.width = widthOf(this.graph, child);
    children.sort((a, b) => b.width - a.width);
    let { start } = box;
    for (const child of children) {
      child.start = start;
      start += child.width;
    }
    box.pairs = undefined;
    return (box.children = children);
  }

  private calleesOf(box: Box): Box[] {
    const { tree, end } = this.graph;
    const last = box.node === ROOT_NODE ? end.length : end[box.node];
    const children: Box[] = [];
    for (let node = box.node + 1; node < last; node = end[node]) {
      const child = newBox(tree.functions[tree.function[node]], box);
      addSelf(child, this.graph, node);
      addTotal(child, this.graph, node);
      child.height = this.heights[node];
      child.node = node;
      children.push(child);
    }
    return children;
  }

  private callersOf(box: Box): Box[] {
    const { tree, after, before } = this.graph;
    const callers = new Map<number, Box>();
    const add = (leaf: number, node: number): void => {
      let caller = callers.get(tree.function[node]);
      if (!caller) {
        caller = newBox(tree.functions[tree.function[node]], box);
        callers.set(tree.function[node], caller);
      }
      addTotal(caller, this.graph, leaf, 'self');
      if (node === leaf) addSelf(caller, this.graph, leaf);
      caller.height = Math.max(caller.height, tree.depth[node]);
      (caller.pairs ??= []).push(leaf, node);
    };
    if (box === this.root) {
      after.self.forEach((self, node) => self + (before?.self[node] ?? 0) > 0 && add(node, node));
    } else {
      const { pairs = [] } = box;
      for (let pair = 0; pair < pairs.length; pair += 2) {
        const parent = tree.parent[pairs[pair + 1]];
        if (parent !== ROOT_NODE) add(pairs[pair], parent);
      }
    }
    return [...callers].sort(([a], [b]) => a - b).map(([, caller]) => caller);
  }
}

/** A box's ancestors and itself, from the root. */
export function pathTo(box: Box): Box[] {
  const path: Box[] = [];
  for (let at: Box | undefined = box; at; at = at.parent) path.push(at);
  return path.reverse();
}

/** A box where it is drawn, in pixels. */
export interface PlacedBox {
  readonly box: Box;
  readonly x: number;
  readonly width: number;
  /** More than 1 for a run of siblings, `box` and those after it, that are too thin to tell apart. */
  readonly count: number;
}

const THINNEST_BOX = 1;
const THINNEST_RUN = 0.25;

/** `top` across the whole width, and what can be seen beneath it, each box before its children. */
export function* placeBoxes(
  boxes: BoxTree,
  top: Box,
  width: number,
  lastDepth = Infinity,
): Generator<PlacedBox> {
  const scale = width / top.width;
  const pending: PlacedBox[] = [{ box: top, x: 0, width, count: 1 }];
  for (let placed = pending.pop(); placed; placed = pending.pop()) {
    yield placed;
    if (placed.width < THINNEST_BOX || placed.count > 1 || placed.box.depth >= lastDepth) continue;
    const children = boxes.childrenOf(placed.box);
    for (const [index, box] of children.entries()) {
      const isRun = box.width * scale < THINNEST_BOX;
      const last = isRun ? children[children.length - 1] : box;
      const span = (last.start + last.width - box.start) * scale;
      const count = isRun ? children.length - index : 1;
      const x = (box.start - top.start) * scale;
      if (span >= THINNEST_RUN) pending.push({ box, x, width: span, count });
      if (isRun) break;
    }
  }
}
