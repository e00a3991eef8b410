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
  private readonly entries: FunctionAmounts[] = [];
  /** By function: its place in `entries`. */
  private readonly places: Int32Array;
  /** By function: where its last counted subtree ends, so that recursion counts once; or 0. */
  private readonly countedUntil: Int32Array;

  constructor(private readonly graph: Graph) {
    this.places = new Int32Array(graph.tree.functions.length);
    this.countedUntil = this.places.slice();
  }

  add(neighbour: number, node: number): void {
    const { graph, entries, places, countedUntil } = this;
    if (node < countedUntil[neighbour]) return;
    if (countedUntil[neighbour] === 0) {
      places[neighbour] = entries.push(noAmountsFor(graph.tree.functions[neighbour])) - 1;
    }
    countedUntil[neighbour] = graph.end[node];
    addTotal(entries[places[neighbour]], graph, node);
  }

  largestFirst(): FunctionAmounts[] {
    const { graph } = this;
    return this.entries.sort((a, b) => widthOf(graph, b) - widthOf(graph, a));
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
