import type { Frame } from '@ljprof/profile';
import { addTotal, type Amounts, type Graph, noAmounts } from '@ljprof/views';

export interface Matches {
  readonly functions: ReadonlySet<Frame>;
  /** A stack counts once in the totals, however many of its frames match. */
  readonly amounts: Amounts;
  readonly isBadPattern: boolean;
}

/** Names are full of dots and brackets, so a search is plain text unless it is between slashes. */
function matcherOf(query: string): ((text: string) => boolean) | undefined {
  const source = /^\/(.+)\/$/.exec(query)?.[1];
  if (source === undefined) {
    const lowered = query.toLowerCase();
    return (text) => text.toLowerCase().includes(lowered);
  }
  try {
    const pattern = new RegExp(source, 'i');
    return (text) => pattern.test(text);
  } catch {
    return undefined;
  }
}

export function search(graph: Graph, query: string): Matches {
  const { tree, end } = graph;
  const matcher = matcherOf(query);
  const matches = tree.functions.map(
    ({ name, file }) => matcher && (matcher(name) || (file !== undefined && matcher(file))),
  );
  const amounts = noAmounts();
  for (let node = 0; node < end.length;) {
    const isMatch = matches[tree.function[node]];
    if (isMatch) addTotal(amounts, graph, node);
    node = isMatch ? end[node] : node + 1;
  }
  const functions = new Set(tree.functions.filter((_, index) => matches[index]));
  return { functions, amounts, isBadPattern: !matcher };
}
