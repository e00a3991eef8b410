import { listOf, Numbering, streamJson } from '@ljprof/base';
import {
  type CallTree,
  chooseMetric,
  type Frame,
  metricInfo,
  NO_STACK,
  placeStacks,
  type Profile,
  restack,
  subtreeEnds,
} from '@ljprof/profile';
import { titleOf } from '@ljprof/views';
import { PAUSE, prepare, type Writer } from '../writer';
import { captionOf, NO_TIME_AXIS } from './timeline/caption';
import { endToEnd, GAP } from './timeline/end-to-end';

import { inPieces, orderOf, timelineOf } from './timeline/timeline';

/** The format has no weights, so as far as is reasonable a CPU sample is written as one sample. */
const SAMPLE_BUDGET = { samples: 1_000_000, other: 10_000 };

const ROOT_ID = 1;
/** The tree's -1, the parent of its outermost nodes, becomes `ROOT_ID`. */
const idOf = (node: number): number => node + 2;

/** A `.cpuprofile`, for Chrome's DevTools. It knows only time, so a byte or a block is 1 µs. */
export const writeChrome: Writer = function* (given, options) {
  const metric = chooseMetric(given, options.metric);
  const profile = orderOf(given, metric) ? given : underWarningFrame(given);
  yield* prepare(profile);
  const { tree, nodeOfStack } = placeStacks(profile, metric);
  yield PAUSE;
  const budget =
    SAMPLE_BUDGET[metricInfo(profile, metric).unit === 'samples' ? 'samples' : 'other'];
  const timeline = inPieces(timelineOf(profile, metric, options), budget);
  yield PAUSE;
  const strip = endToEnd(timeline);
  const { length } = strip;

  // DevTools gives the last sample the average length of the others. Where that would be wrong,
  // an idle sample marks the end.
  const endsIdle = length.length === 1 || length.some((value) => value !== length[0]);
  const row = endsIdle ? [...strip.row, GAP] : strip.row;
  const idle = tree.self.length;
  yield* streamJson({
    title: `${titleOf(profile, options)} (${captionOf(profile, options, strip)})`,
    nodes: nodesOf(tree, row.includes(GAP)),
    startTime: strip.start,
    endTime: strip.end,
    samples: listOf(row, (each) =>
      idOf(each === GAP ? idle : nodeOfStack[profile.rows.stack[each]]),
    ),
    timeDeltas: listOf(row.keys(), (at) => (at === 0 ? 0 : length[at - 1])),
  });
};

/** DevTools shows no title, so only a frame across its whole chart can say that the order is not real. */
function underWarningFrame(profile: Profile): Profile {
  const warning: Frame = { kind: 'group', name: `[${NO_TIME_AXIS}]` };
  return restack(profile, {
    extend: (caller, stack, make) =>
      make.keep(caller === NO_STACK ? make.child(NO_STACK, make.frame(warning)) : caller, stack),
  });
}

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
