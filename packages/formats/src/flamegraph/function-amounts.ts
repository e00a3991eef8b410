import type { Frame } from '@ljprof/profile';
import { addSelf, addTotal, type Amounts, type Graph, noAmounts } from './graph';

export interface FunctionAmounts extends Amounts {
  readonly frame: Frame;
}

const known = new WeakMap<Graph, readonly FunctionAmounts[]>();

function sumByFunction(graph: Graph): FunctionAmounts[] {
  const { tree, end } = graph;
  const entries = tree.functions.map((frame) => Object.assign(noAmounts(), { frame }));
  const countedUntil = new Int32Array(entries.length);
  tree.function.forEach((current, node) => {
    addSelf(entries[current], graph, node);
    // A stack counts once, however often the function recurs in it.
    if (node < countedUntil[current]) return;
    countedUntil[current] = end[node];
    addTotal(entries[current], graph, node);
  });
  return entries.filter(({ total, totalBefore }) => total + totalBefore > 0);
}

/** Each function of the graph, in the order of their names. */
export function functionAmounts(graph: Graph): readonly FunctionAmounts[] {
  const entries = known.get(graph) ?? sumByFunction(graph);
  known.set(graph, entries);
  return entries;
}
