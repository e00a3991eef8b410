import { millisecondsIn, streamJson } from '@ljprof/base';
import {
  chooseMetric,
  type Metric,
  metricInfo,
  type Profile,
  restack,
  valuesOf,
} from '@ljprof/profile';
import { noticesOf, titleOf } from '@ljprof/views';
import { PAUSE, prepare, type Writer } from '../../writer';
import { captionOf } from '../timeline/caption';
import { byInstance, type Timeline, timelineOf } from '../timeline/timeline';
import { samplesTable } from './samples';
import { CATEGORY_LIST, emptyTable, sharedTables } from './tables';

/** The profiler upgrades older versions as it loads them. This is the first that holds source text. */
const PROCESSED_FORMAT_VERSION = 64;
const GECKO_FORMAT_VERSION = 34;

/** The Firefox Profiler's processed format, with one metric as the weights of a thread for each server. */
export const writeFirefox: Writer = function* (given, options) {
  const metric = chooseMetric(given, options.metric);
  const profile = withValuesOnly(given, metric);
  yield* prepare(profile);
  const { unit, label } = metricInfo(profile, metric);
  const title = titleOf(profile, options);
  const caption = captionOf(profile, options);
  const timeline = timelineOf(profile, metric, options);
  yield PAUSE;
  const instances = byInstance(profile, timeline);
  const tracks: [string, Timeline][] = instances.length > 0 ? instances : [[label, timeline]];
  const isAlongBytes = timeline.axis ? timeline.axis === 'bytes' : unit === 'bytes';

  yield* streamJson({
    meta: {
      version: GECKO_FORMAT_VERSION,
      preprocessedProfileVersion: PROCESSED_FORMAT_VERSION,
      product: `${title} (${caption})`,
      importedFrom: 'ljprof',
      interval: timeline.unitLength,
      startTime: profile.startTime ?? 0,
      profilingStartTime: timeline.from,
      profilingEndTime: timeline.to,
      sampleUnits: { time: isAlongBytes ? 'bytes' : 'ms', eventDelay: 'ms', threadCPUDelta: 'µs' },
      processType: 0,
      stackwalk: 1,
      symbolicated: true,
      symbolicationNotSupported: true,
      sourceCodeIsNotOnSearchfox: true,
      categories: CATEGORY_LIST,
      markerSchema: [],
      initialVisibleThreads: [...tracks.keys()],
      initialSelectedThreads: [...tracks.keys()],
      extra: [infoSection(caption, noticesOf(given, options))],
    },
    libs: [],
    shared: sharedTables(profile),
    threads: tracks.map(([name, own], tid) => ({
      name,
      processName: title,
      processType: 'default',
      isMainThread: false,
      pid: '0',
      tid,
      processStartupTime: 0,
      processShutdownTime: null,
      registerTime: 0,
      unregisterTime: null,
      pausedRanges: [],
      markers: emptyTable('data', 'name', 'startTime', 'endTime', 'phase', 'category'),
      samples: {
        ...samplesTable(profile, own),
        weightType: unit === 'bytes' ? 'bytes' : millisecondsIn(unit) ? 'tracing-ms' : 'samples',
      },
    })),
  });
};

/** What a filter took out must not stay in the tables of a file that is passed on. */
function withValuesOnly(profile: Profile, metric: Metric): Profile {
  const values = valuesOf(profile, metric);
  return restack(profile, {
    rows: Int32Array.from(values.keys()).filter((row) => values[row] > 0),
  });
}

/** The profiler shows it in its panel "Profile Info". */
function infoSection(caption: string, notices: readonly string[]): object {
  const entry = (label: string, value: string): object => ({ label, format: 'string', value });
  return {
    label: 'ljprof',
    entries: [entry('Timeline', caption), ...notices.map((notice) => entry('Note', notice))],
  };
}
