import { ESTIMATED_CALLERS_FRAME, type Frame } from '@ljprof/profile';
import {
  addTotal,
  type FunctionAmounts,
  type Graph,
  indexOfFunction,
  noAmounts,
  noAmountsFor,
  widthOf,
} from '@ljprof/views';
import type { List } from './rows';

/** The total of each is that of the stacks in which it stands next to the function. */
export interface Neighbours {
  readonly callers: List<FunctionAmounts>;
  readonly callees: List<FunctionAmounts>;
  /** The stacks that start with the function, as those of a trace's samples do. */
  readonly outermost: FunctionAmounts;
}

const NO_NODE = -1;

/** A function can have very many neighbours, so an entry is made only when its row is shown. */
class NeighbourSums {
  private readonly neighbours: number[] = [];
  /** By function. */
  private readonly widths: Float64Array;
  private readonly lastCounted: Int32Array;
  /** By node: the one that was counted before it, for the same function. */
  private readonly earlierCounted: Int32Array;
  /** The nodes that stand next to the function only by an estimate. */
  private readonly estimated = new Set<number>();
  private readonly amounts = noAmounts();

  constructor(private readonly graph: Graph) {
    this.widths = new Float64Array(graph.tree.functions.length);
    this.lastCounted = new Int32Array(this.widths.length).fill(NO_NODE);
    this.earlierCounted = new Int32Array(graph.end.length);
  }

  /** Nodes must come in ascending order. */
  add(neighbour: number, node: number, isEstimated: boolean): void {
    const { graph, amounts } = this;
    if (graph.after.total[node] === 0 && !graph.before) return;
    const last = this.lastCounted[neighbour];
    if (last === NO_NODE) this.neighbours.push(neighbour);
    // A recursion counts once.
    else if (node < graph.end[last]) return;
    if (isEstimated) this.estimated.add(node);
    this.earlierCounted[node] = last;
    this.lastCounted[neighbour] = node;
    amounts.total = amounts.totalBefore = 0;
    addTotal(amounts, graph, node);
    this.widths[neighbour] += widthOf(graph, amounts.total, amounts.totalBefore);
  }

  largestFirst(): List<FunctionAmounts> {
    const { neighbours, widths } = this;
    neighbours.sort((a, b) => widths[b] - widths[a]);
    return {
      length: neighbours.length,
      slice: (start, end) => neighbours.slice(start, end).map((each) => this.entryOf(each)),
    };
  }

  private entryOf(neighbour: number): FunctionAmounts {
    const entry = noAmountsFor(this.graph.tree.functions[neighbour]);
    for (
      let node = this.lastCounted[neighbour];
      node !== NO_NODE;
      node = this.earlierCounted[node]
    ) {
      const { estimated } = entry;
      addTotal(entry, this.graph, node);
      if (this.estimated.has(node)) entry.estimated = estimated + this.graph.after.total[node];
    }
    return entry;
  }
}

/** The mark between an estimated caller and its callee is no function, and is passed through. */
export function neighboursOf(graph: Graph, frame: Frame): Neighbours {
  const { tree, end } = graph;
  const own = indexOfFunction(graph, frame);
  const mark = indexOfFunction(graph, ESTIMATED_CALLERS_FRAME);
  const isMark = (node: number): boolean => tree.function[node] === mark && mark !== own;
  const callers = new NeighbourSums(graph);
  const callees = new NeighbourSums(graph);
  const outermost = noAmountsFor(frame);
  const children: number[] = [];
  const nextOwn = (from: number): number => tree.function.indexOf(own, from);
  for (let node = nextOwn(0); node >= 0; node = nextOwn(node + 1)) {
    const parent = tree.parent[node];
    const caller = isMark(parent) ? tree.parent[parent] : parent;
    if (caller < 0) addTotal(outermost, graph, node);
    else callers.add(tree.function[caller], node, caller !== parent);
    for (let child = node + 1; child < end[node]; child = isMark(child) ? child + 1 : end[child])
      if (!isMark(child)) children.push(child);
  }
  // In a recursion, an inner call's children lie between those of the outer one.
  for (const child of Int32Array.from(children).sort())
    callees.add(tree.function[child], child, isMark(tree.parent[child]));
  return { callers: callers.largestFirst(), callees: callees.largestFirst(), outermost };
}
