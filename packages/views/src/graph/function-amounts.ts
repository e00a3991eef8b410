import { compareFunctions, type Frame, sumByFunction } from '@ljprof/profile';
import {
  addSelf,
  addTotal,
  type AmountColumns,
  type FunctionAmounts,
  noAmountsFor,
} from './amounts';
import type { Graph } from './graph';

export const NO_FUNCTION = -1;

const known = new WeakMap<Graph, AmountColumns>();

function sumColumns({ tree, after, before, traced, estimated }: Graph): AmountColumns {
  const rest =
    (traced ?? estimated) &&
    sumByFunction(tree, { self: traced ?? after.self, total: estimated ?? after.total });
  return {
    after: sumByFunction(tree, after),
    before: before && {
      ...sumByFunction(tree, before),
      spread: sumByFunction(tree, before.spread),
    },
    traced: traced && rest?.self,
    estimated: estimated && rest?.total,
  };
}

/** Each function's figures over all its boxes, by its index in `tree.functions`. */
export function functionColumns(graph: Graph): AmountColumns {
  const columns = known.get(graph) ?? sumColumns(graph);
  known.set(graph, columns);
  return columns;
}

export function functionAmountsAt(graph: Graph, index: number): FunctionAmounts {
  const amounts = noAmountsFor(graph.tree.functions[index]);
  addSelf(amounts, functionColumns(graph), index);
  addTotal(amounts, functionColumns(graph), index);
  return amounts;
}

/** A function's index in `tree.functions`, which are sorted, or `NO_FUNCTION`. */
export function indexOfFunction(
  { tree }: Graph,
  wanted: Pick<Frame, 'name'> & { kind: string },
): number {
  for (let [low, high] = [0, tree.functions.length]; low < high;) {
    const middle = (low + high) >> 1;
    const order = compareFunctions(tree.functions[middle], wanted);
    if (order === 0) return middle;
    if (order < 0) low = middle + 1;
    else high = middle;
  }
  return NO_FUNCTION;
}

/** They are all 0 for a function that the graph lacks. */
export function amountsOfFunction(graph: Graph, frame: Frame): FunctionAmounts {
  const index = indexOfFunction(graph, frame);
  return index === NO_FUNCTION ? noAmountsFor(frame) : functionAmountsAt(graph, index);
}
