import { listOf, Numbering, streamJson } from '@ljprof/base';
import {
  chooseMetric,
  type Frame,
  groupFunctions,
  type Metric,
  metricInfo,
  metricsOf,
  NO_STACK,
  type Profile,
  totalOf,
} from '@ljprof/profile';
import { titleOf } from '@ljprof/views';
import { PAUSE, prepare, type Writer } from '../writer';
import { captionOf } from './timeline/caption';
import { endToEnd, GAP } from './timeline/end-to-end';
import { byInstance, type Timeline, timelineOf } from './timeline/timeline';

/** speedscope's own format, with a view for each metric that has any value, the chosen one first. */
export const writeSpeedscope: Writer = function* (profile, options) {
  const chosen = chooseMetric(profile, options.metric);
  const others = metricsOf(profile).filter((it) => it !== chosen && totalOf(profile, it) > 0);
  const title = titleOf(profile, options);

  yield* prepare(profile);
  const functions = new Numbering<Frame>();
  const stackOf = stackLister(profile, functions);

  const view = (name: string, metric: Metric, timeline: Timeline): object => {
    const strip = endToEnd(timeline);
    const inUnits = (length: number): number => (timeline.isTime ? length / 1000 : length);
    return {
      type: 'sampled',
      name: `${name} (${captionOf(profile, { ...options, metric }, strip)})`,
      unit: timeline.isTime
        ? 'milliseconds'
        : metricInfo(profile, metric).unit === 'bytes'
          ? 'bytes'
          : 'none',
      startValue: inUnits(strip.start),
      endValue: inUnits(strip.end),
      samples: listOf(strip.row, stackOf),
      weights: listOf(strip.length, inUnits),
    };
  };
  const views: object[] = [];
  for (const metric of [chosen, ...others]) {
    const timeline = timelineOf(profile, metric, options);
    yield PAUSE;
    views.push(
      view(
        timeline.isTime && others.length === 0
          ? title
          : `${metricInfo(profile, metric).label}: ${title}`,
        metric,
        timeline,
      ),
      ...byInstance(profile, timeline).map(([name, own]) => view(name, metric, own)),
    );
  }
  yield* streamJson({
    $schema: 'https://www.speedscope.app/file-format-schema.json',
    exporter: 'ljprof',
    name: title,
    activeProfileIndex: 0,
    profiles: views,
    // Last, since writing the stacks is what numbers the functions.
    shared: { frames: listOf(functions.values, ({ name, file, line }) => ({ name, file, line })) },
  });
};

/** Gives a row's functions, outermost first, by their numbers. speedscope draws no frames as idle. */
function stackLister(
  { frames, stacks, rows }: Profile,
  numbering: Numbering<Frame>,
): (row: number) => number[] {
  const functions = groupFunctions(frames);
  const numberOfFrame = new Int32Array(frames.length).fill(-1);
  return (row) => {
    const path: number[] = [];
    for (
      let at = row === GAP ? NO_STACK : rows.stack[row];
      at !== NO_STACK;
      at = stacks.parent[at]
    ) {
      const frame = stacks.frame[at];
      if (numberOfFrame[frame] < 0)
        numberOfFrame[frame] = numbering.of(functions.frames[functions.ofFrame[frame]]);
      path.push(numberOfFrame[frame]);
    }
    return path.reverse();
  };
}
