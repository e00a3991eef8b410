import { buildCallTree, type CallTree, compareText, subtreeEnds } from '@ljprof/profile';
import { PAUSE, prepare, type Writer } from '../writer';

/** One step of the walk: a stack's own line, or all the lines that extend it. */
interface PendingLines {
  /** The start of the lines, after their parent's part. */
  readonly text: string;
  /** For a line, none. Several nodes share a name if their kinds differ. */
  readonly nodes?: number[];
  readonly prefix: string;
}

/** A line for each stack, in the order of their text, without ever holding all of them. */
export function* foldedLines(tree: CallTree, ending: (value: number) => string): Iterable<string> {
  // Names have no line breaks, and their own backslashes never look like this escape.
  const names = tree.functions.map(({ name }) => name.replaceAll(';', '\\x3B'));
  const ends = subtreeEnds(tree);
  const pending: PendingLines[] = [{ text: '', prefix: '', nodes: [-1] }];

  for (let step = pending.pop(); step; step = pending.pop()) {
    const prefix = step.prefix + step.text;
    if (!step.nodes) {
      yield prefix;
      continue;
    }
    const children: number[] = [];
    for (const node of step.nodes) {
      const end = node < 0 ? ends.length : ends[node];
      for (let child = node + 1; child < end; child = ends[child]) children.push(child);
    }
    // Functions are in the order of their names, as are the children of one node.
    if (step.nodes.length > 1) children.sort((a, b) => tree.function[a] - tree.function[b]);
    const steps: PendingLines[] = [];
    for (let at = 0; at < children.length;) {
      const name = names[tree.function[children[at]]];
      const nodes: number[] = [];
      let self = 0;
      for (; at < children.length && names[tree.function[children[at]]] === name; at++) {
        self += tree.self[children[at]];
        if (ends[children[at]] > children[at] + 1) nodes.push(children[at]);
      }
      if (self > 0) steps.push({ prefix, text: name + ending(self) });
      if (nodes.length > 0) steps.push({ prefix, text: `${name};`, nodes });
    }
    if (steps.length > 1) steps.sort((a, b) => compareText(b.text, a.text));
    for (const next of steps) pending.push(next);
  }
}

/** `a;b;c 12`, as flamegraph.pl, inferno and speedscope read it. */
export const writeFolded: Writer = function* (profile, { metric }) {
  yield* prepare(profile);
  const tree = buildCallTree(profile, metric);
  yield PAUSE;
  yield* foldedLines(tree, (value) => ` ${BigInt(Math.round(value))}\n`);
};
