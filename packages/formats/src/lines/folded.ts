import { buildCallTree, type CallTree, compareText, subtreeEnds } from '@ljprof/profile';
import { PAUSE, prepare, type Writer } from '../writer';

/** One step of the walk: a stack's own line, or all the lines that extend it. */
interface Step {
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
  const pending: Step[] = [{ text: '', prefix: '', nodes: [-1] }];

  for (let step = pending.pop(); step; step = pending.pop()) {
    const prefix = step.prefix + step.text;
    if (!step.nodes) {
      yield prefix;
      continue;
    }
    const children = new Map<string, number[]>();
    for (const node of step.nodes) {
      for (
        let child = node + 1;
        child < (node < 0 ? ends.length : ends[node]);
        child = ends[child]
      ) {
        const name = names[tree.function[child]];
        children.set(name, [...(children.get(name) ?? []), child]);
      }
    }
    const steps: Step[] = [];
    for (const [name, nodes] of children) {
      const self = nodes.reduce((sum, node) => sum + tree.self[node], 0);
      if (self > 0) steps.push({ prefix, text: name + ending(self) });
      if (nodes.some((node) => ends[node] > node + 1))
        steps.push({ prefix, text: `${name};`, nodes });
    }
    for (const next of steps.sort((a, b) => compareText(b.text, a.text))) pending.push(next);
  }
}

/** `a;b;c 12`, as flamegraph.pl, inferno and speedscope read it. */
export const writeFolded: Writer = function* (profile, { metric }) {
  yield* prepare(profile);
  const tree = buildCallTree(profile, metric);
  yield PAUSE;
  yield* foldedLines(tree, (value) => ` ${BigInt(Math.round(value))}\n`);
};
