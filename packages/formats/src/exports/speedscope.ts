import { Numbering } from '@ljprof/base';
import {
  buildCallTree,
  type CallTree,
  chooseMetric,
  type Frame,
  type Metric,
  METRICS,
  metricsOf,
  totalOf,
} from '@ljprof/profile';
import { titleOf } from '@ljprof/views';
import { listOf, streamJson } from '../json/json-stream';
import type { Writer } from '../writer';
import { intervalOf } from './interval';

const UNITS = { samples: 'milliseconds', bytes: 'bytes', blocks: 'none' } as const;

/** speedscope's own format, with a view for each metric that has any value, the chosen one first. */
export const writeSpeedscope: Writer = (profile, options) => {
  const chosen = chooseMetric(profile, options.metric);
  const others = metricsOf(profile).filter((it) => it !== chosen && totalOf(profile, it) > 0);
  const title = titleOf(profile, options);
  const scale = profile.kind === 'cpu' ? intervalOf(options) : 1;
  const functions = new Numbering<Frame>();

  const view = (metric: Metric): object => {
    const tree = buildCallTree(profile, metric);
    const weights = tree.self.filter((value) => value > 0);
    return {
      type: 'sampled',
      name: profile.kind === 'cpu' ? title : `${METRICS[metric].label}: ${title}`,
      unit: UNITS[METRICS[metric].unit],
      startValue: 0,
      endValue: tree.sum * scale,
      samples: stacksOf(tree, functions),
      weights: weights.map((value) => value * scale),
    };
  };
  return streamJson({
    $schema: 'https://www.speedscope.app/file-format-schema.json',
    exporter: 'ljprof',
    name: title,
    activeProfileIndex: 0,
    profiles: [chosen, ...others].map(view),
    // Last, since writing the stacks is what numbers the functions.
    shared: { frames: listOf(functions.values, ({ name, file, line }) => ({ name, file, line })) },
  });
};

/** The stack of each node that has a value of its own. One array is used over and over. */
function* stacksOf(tree: CallTree, functions: Numbering<Frame>): Generator<readonly number[]> {
  const path: number[] = [];
  for (let node = 0; node < tree.self.length; node++) {
    path.length = tree.depth[node];
    path.push(functions.of(tree.functions[tree.function[node]]));
    if (tree.self[node] > 0) yield path;
  }
}
