import type { Frame } from '@ljprof/profile';
import { addSelf, addTotal, type Amounts, type Graph } from './graph';

export interface FunctionAmounts extends Amounts {
  readonly frame: Frame;
}

const known = new WeakMap<Graph, readonly FunctionAmounts[]>();

export function noAmountsFor(frame: Frame): FunctionAmounts {
  return { frame, self: 0, total: 0, selfBefore: 0, totalBefore: 0, spread: 0 };
}

function sumByFunction(graph: Graph): FunctionAmounts[] {
  const { tree, end } = graph;
  const entries = new Array<FunctionAmounts | undefined>(tree.functions.length);
  const countedUntil = new Int32Array(entries.length);
  for (let node = 0; node < end.length; node++) {
    const current = tree.function[node];
    const entry = (entries[current] ??= noAmountsFor(tree.functions[current]));
    addSelf(entry, graph, node);
    // A stack counts once, however often the function recurs in it.
    if (node < countedUntil[current]) continue;
    countedUntil[current] = end[node];
    addTotal(entry, graph, node);
  }
  return entries.filter((entry) => entry !== undefined);
}

/** Each function of the graph, in the order of their names. */
export function functionAmounts(graph: Graph): readonly FunctionAmounts[] {
  const entries = known.get(graph) ?? sumByFunction(graph);
  known.set(graph, entries);
  return entries;
}

/** A function's figures over all its boxes, if it is in the graph. */
export function amountsOfFunction(graph: Graph, frame: Frame): FunctionAmounts | undefined {
  const entries = functionAmounts(graph);
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (entries[middle].frame.name < frame.name) low = middle + 1;
    else high = middle;
  }
  // Functions of different kinds may share a name.
  while (entries[low]?.frame.name === frame.name && entries[low].frame !== frame) low++;
  return entries[low]?.frame === frame ? entries[low] : undefined;
}
