import type { Frame } from '@ljprof/profile';
import { addTotal, type Amounts, type Graph, noAmounts } from '@ljprof/views';

/** What a query makes of some functions: a 1 for each that matches, or why there is no answer. */
export type Marks = Uint8Array | 'Bad pattern' | 'Pattern too slow' | 'Searching…';

export interface Matches {
  /** By function. */
  readonly marks: Uint8Array;
  /** By node: whether it or anything beneath it matches. */
  readonly isWithin: Uint8Array;
  /** A stack counts once in the totals, however many of its frames match. */
  readonly amounts: Amounts;
}

const PATIENCE_MS = 1500;
/** A pattern can take for ever, and only a worker can be stopped. */
const PATTERN_WORKER = `onmessage = ({ data: [pattern, names, files] }) =>
  postMessage(Uint8Array.from(names, (name, at) => pattern.test(name) || (files[at] !== undefined && pattern.test(files[at]))));`;

function markByPattern(
  functions: readonly Frame[],
  pattern: RegExp,
  signal: AbortSignal,
): Promise<Marks> {
  return new Promise((resolve) => {
    const worker = new Worker(`data:text/javascript,${encodeURIComponent(PATTERN_WORKER)}`);
    const finish = (marks: Marks): void => {
      worker.terminate();
      resolve(marks);
    };
    worker.onmessage = ({ data }) => finish(data);
    signal.addEventListener('abort', () => worker.terminate());
    worker.postMessage([
      pattern,
      functions.map(({ name }) => name),
      functions.map(({ file }) => file),
    ]);
    setTimeout(finish, PATIENCE_MS, 'Pattern too slow');
  });
}

/** Names are full of dots and brackets, so a search is plain text unless it is between slashes. */
export function markFunctions(
  functions: readonly Frame[],
  query: string,
  signal: AbortSignal,
): Marks | Promise<Marks> {
  const [, source, flags] = /^\/(.+)\/([gimsu]*)$/.exec(query) ?? [];
  if (source === undefined) {
    const lowered = query.toLowerCase();
    const has = (text?: string): boolean => text?.toLowerCase().includes(lowered) ?? false;
    return new Uint8Array(functions.length).map((_, at) =>
      Number(has(functions[at].name) || has(functions[at].file)),
    );
  }
  try {
    return markByPattern(functions, new RegExp(source, `${flags.replace(/[gi]/g, '')}i`), signal);
  } catch {
    return 'Bad pattern';
  }
}

export function matchesIn(graph: Graph, marks: Uint8Array): Matches {
  const { tree, end } = graph;
  const amounts = noAmounts();
  const isWithin = new Uint8Array(end.length);
  for (let node = 0; node < end.length;) {
    const isMatch = marks[tree.function[node]];
    if (isMatch) addTotal(amounts, graph, node);
    node = isMatch ? end[node] : node + 1;
  }
  for (let node = end.length - 1; node >= 0; node--) {
    isWithin[node] |= marks[tree.function[node]];
    if (tree.parent[node] >= 0) isWithin[tree.parent[node]] |= isWithin[node];
  }
  return { marks, isWithin, amounts };
}
