import { Numbering } from '@ljprof/base';
import { buildCallTree, type CallTree, type Frame, subtreeEnds } from '@ljprof/profile';
import { listOf, streamJson } from '../json/json-stream';
import type { Writer } from '../writer';
import { intervalOf } from './interval';
import { layOut } from './timeline';

/** The format has no weights, so as far as is reasonable a CPU sample is written as one sample. */
const SAMPLE_BUDGET = { cpu: 1_000_000, memory: 10_000 };

const ROOT_ID = 1;
/** The tree's -1, the parent of its outermost nodes, becomes `ROOT_ID`. */
const idOf = (node: number): number => node + 2;

/** A `.cpuprofile`, for Chrome's DevTools. It knows only time, so a byte or a block is 1 µs. */
export const writeChrome: Writer = (profile, options) => {
  const tree = buildCallTree(profile, options.metric);
  const microseconds = profile.kind === 'cpu' ? Math.round(intervalOf(options) * 1000) : 1;
  const { node, weight } = layOut(tree, SAMPLE_BUDGET[profile.kind]);

  // DevTools gives the last sample the average length of the others. Where that would be wrong,
  // an idle sample marks the end.
  const endsIdle = weight.length === 1 || weight.some((value) => value !== weight[0]);
  const samples = new Int32Array(node.length + Number(endsIdle)).fill(tree.self.length);
  samples.set(node);
  return streamJson({
    nodes: nodesOf(tree, endsIdle),
    startTime: 0,
    endTime: tree.sum * microseconds,
    samples: samples.map(idOf),
    timeDeltas: listOf(samples.keys(), (at) => (at === 0 ? 0 : weight[at - 1] * microseconds)),
  });
};

/** The idle node, if there is one, has the index that follows the tree's last. */
function* nodesOf(tree: CallTree, withIdle: boolean): Generator<object> {
  const count = tree.self.length;
  // In depth-first order, a node's next sibling stands where its own subtree ends.
  const subtreeEnd = subtreeEnds(tree);
  const siblings = (first: number, end: number): number[] => {
    const ids: number[] = [];
    for (let node = first; node < end; node = subtreeEnd[node]) ids.push(idOf(node));
    return ids;
  };

  const files = new Numbering<string>();
  files.of('');
  const callFrame = ({ name, file = '', line }: Omit<Frame, 'kind'>): object => ({
    functionName: name,
    scriptId: String(files.of(file)),
    url: file,
    // Lines and columns count from 0, and -1 is unknown.
    lineNumber: line === undefined ? -1 : Math.max(0, line - 1),
    columnNumber: line === undefined ? -1 : 0,
  });

  const children = siblings(0, count).concat(withIdle ? idOf(count) : []);
  yield { id: ROOT_ID, callFrame: callFrame({ name: '(root)' }), hitCount: 0, children };
  for (let node = 0; node < count; node++) {
    yield {
      id: idOf(node),
      callFrame: callFrame(tree.functions[tree.function[node]]),
      hitCount: tree.self[node],
      children: siblings(node + 1, subtreeEnd[node]),
    };
  }
  if (withIdle) yield { id: idOf(count), callFrame: callFrame({ name: '(idle)' }), hitCount: 0 };
}
