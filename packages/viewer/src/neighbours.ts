import { type FunctionAmounts, noAmountsFor } from '@ljprof/formats/flamegraph/function-amounts';
import { addTotal, type Graph, widthOf } from '@ljprof/formats/flamegraph/graph';
import type { Frame } from '@ljprof/profile';

/** The total of each is that of the stacks in which it stands next to the function. */
export interface Neighbours {
  readonly callers: FunctionAmounts[];
  readonly callees: FunctionAmounts[];
  /** The stacks that start with the function, as those of a trace's samples do. */
  readonly outermost: FunctionAmounts;
}

class Tally {
  private readonly entries = new Map<number, FunctionAmounts>();
  /** Where the last counted subtree of each neighbour ends, so that recursion counts once. */
  private readonly countedUntil = new Map<number, number>();

  constructor(private readonly graph: Graph) {}

  add(neighbour: number, node: number): void {
    if (node < (this.countedUntil.get(neighbour) ?? 0)) return;
    this.countedUntil.set(neighbour, this.graph.end[node]);
    const frame = this.graph.tree.functions[neighbour];
    const entry = this.entries.get(neighbour) ?? noAmountsFor(frame);
    addTotal(entry, this.graph, node);
    this.entries.set(neighbour, entry);
  }

  largestFirst(): FunctionAmounts[] {
    const { graph } = this;
    return [...this.entries.values()].sort((a, b) => widthOf(graph, b) - widthOf(graph, a));
  }
}

export function neighboursOf(graph: Graph, frame: Frame): Neighbours {
  const { tree } = graph;
  const own = tree.functions.indexOf(frame);
  const callers = new Tally(graph);
  const callees = new Tally(graph);
  const outermost = noAmountsFor(frame);
  tree.parent.forEach((parent, node) => {
    if (parent < 0) {
      if (tree.function[node] === own) addTotal(outermost, graph, node);
      return;
    }
    if (tree.function[node] === own) callers.add(tree.function[parent], node);
    if (tree.function[parent] === own) callees.add(tree.function[node], node);
  });
  return { callers: callers.largestFirst(), callees: callees.largestFirst(), outermost };
}
