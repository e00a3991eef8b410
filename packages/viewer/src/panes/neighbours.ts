import type { Frame } from '@ljprof/profile';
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
class Tally {
  private readonly neighbours: number[] = [];
  /** By function. */
  private readonly widths: Float64Array;
  private readonly lastCounted: Int32Array;
  /** By node: the one that was counted before it, for the same function. */
  private readonly earlierCounted: Int32Array;
  private readonly amounts = noAmounts();

  constructor(private readonly graph: Graph) {
    this.widths = new Float64Array(graph.tree.functions.length);
    this.lastCounted = new Int32Array(this.widths.length).fill(NO_NODE);
    this.earlierCounted = new Int32Array(graph.end.length);
  }

  /** Nodes must come in ascending order. */
  add(neighbour: number, node: number): void {
    const { graph, amounts } = this;
    if (graph.after.total[node] === 0 && !graph.before) return;
    const last = this.lastCounted[neighbour];
    if (last === NO_NODE) this.neighbours.push(neighbour);
    // A recursion counts once.
    else if (node < graph.end[last]) return;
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
    for (let node = this.lastCounted[neighbour]; node !== NO_NODE; node = this.earlierCounted[node])
      addTotal(entry, this.graph, node);
    return entry;
  }
}

export function neighboursOf(graph: Graph, frame: Frame): Neighbours {
  const { tree, end } = graph;
  const own = indexOfFunction(graph, frame);
  const callers = new Tally(graph);
  const callees = new Tally(graph);
  const outermost = noAmountsFor(frame);
  const children: number[] = [];
  const nextOwn = (from: number): number => tree.function.indexOf(own, from);
  for (let node = nextOwn(0); node >= 0; node = nextOwn(node + 1)) {
    const parent = tree.parent[node];
    if (parent < 0) addTotal(outermost, graph, node);
    else callers.add(tree.function[parent], node);
    for (let child = node + 1; child < end[node]; child = end[child]) children.push(child);
  }
  // In a recursion, an inner call's children lie between those of the outer one.
  for (const child of Int32Array.from(children).sort()) callees.add(tree.function[child], child);
  return { callers: callers.largestFirst(), callees: callees.largestFirst(), outermost };
}
