import { Numbering } from '@ljprof/base';
import {
  buildCallTree,
  type CallTree,
  chooseMetric,
  type Frame,
  METRICS,
  type Profile,
} from '@ljprof/profile';
import { titleOf } from '@ljprof/views';
import { listOf, streamJson } from '../json/json-stream';
import type { Writer } from '../writer';
import { intervalOf } from './interval';
import { layOut } from './timeline';

/** The profiler upgrades older versions as it loads them. This is the first that holds source text. */
const PROCESSED_FORMAT_VERSION = 64;
const GECKO_FORMAT_VERSION = 34;
/** Enough for an even graph on the widest screen. */
const SAMPLE_BUDGET = 10_000;

/** The profiler takes the grey one for its default. */
const CATEGORY_COLORS = {
  Other: 'grey',
  Lua: 'yellow',
  Native: 'blue',
  JIT: 'green',
  GC: 'orange',
};
type Category = keyof typeof CATEGORY_COLORS;
const CATEGORIES = Object.keys(CATEGORY_COLORS) as Category[];

/** The Firefox Profiler's processed format, with one metric as the weights of one thread. */
export const writeFirefox: Writer = (profile, options) => {
  const metric = chooseMetric(profile, options.metric);
  const { unit, label } = METRICS[metric];
  const title = titleOf(profile, options);
  const tree = buildCallTree(profile, metric);
  const { node, weight } = layOut(tree, SAMPLE_BUDGET);
  const scale = profile.kind === 'cpu' ? intervalOf(options) : 1;
  const end = tree.sum * scale;
  const axis = unit === 'bytes' ? 'bytes' : 'ms';

  return streamJson({
    meta: {
      version: GECKO_FORMAT_VERSION,
      preprocessedProfileVersion: PROCESSED_FORMAT_VERSION,
      product: title,
      importedFrom: 'ljprof',
      interval: scale,
      startTime: 0,
      profilingStartTime: 0,
      profilingEndTime: end,
      sampleUnits: { time: axis, eventDelay: 'ms', threadCPUDelta: 'µs' },
      processType: 0,
      stackwalk: 1,
      symbolicated: true,
      symbolicationNotSupported: true,
      sourceCodeIsNotOnSearchfox: true,
      categories: CATEGORIES.map((name) => ({
        name,
        color: CATEGORY_COLORS[name],
        subcategories: ['Other'],
      })),
      markerSchema: [],
    },
    libs: [],
    shared: sharedTables(profile, tree),
    threads: [
      {
        name: label,
        processName: title,
        processType: 'default',
        isMainThread: false,
        pid: '0',
        tid: 0,
        processStartupTime: 0,
        processShutdownTime: null,
        registerTime: 0,
        unregisterTime: null,
        pausedRanges: [],
        markers: emptyTable('data', 'name', 'startTime', 'endTime', 'phase', 'category'),
        samples: {
          length: node.length,
          stack: node,
          timeDeltas: weight.map((_, at) => (at === 0 ? 0 : weight[at - 1] * scale)),
          weight,
          weightType: unit === 'bytes' ? 'bytes' : 'samples',
        },
      },
    ],
  });
};

/** A stack is a node of the tree, and each function has one frame, at the same index. */
function sharedTables(profile: Profile, tree: CallTree): object {
  const functions = new Numbering<Frame>();
  const frameOfNode = tree.function.map((index) => functions.of(tree.functions[index]));
  const frames = functions.values;
  const strings = new Numbering<string>();
  const files = new Numbering<string>();
  const sourceOfFrame = frames.map(({ file }) => (file === undefined ? null : files.of(file)));
  const chunkTexts = new Map(
    frames.flatMap(({ file, source }) => (source ? [[file, source]] : [])),
  );

  return {
    stackTable: {
      length: frameOfNode.length,
      frame: frameOfNode,
      prefix: listOf(tree.parent, (parent) => (parent < 0 ? null : parent)),
    },
    frameTable: table(frames, {
      func: (frame) => functions.of(frame),
      category: (frame) => CATEGORIES.indexOf(categoryOf(frame)),
      subcategory: 0,
      line: ({ line }) => line || null,
      column: null,
      address: -1,
      inlineDepth: 0,
      nativeSymbol: null,
      innerWindowID: null,
      originalLocation: null,
    }),
    funcTable: table(frames, {
      name: ({ name }) => strings.of(name),
      // The profiler's filter for scripts then shows Lua alone, and its filter for native code C.
      isJS: ({ kind }) => kind === 'lua' || kind === 'builtin' || kind === 'trace',
      relevantForJS: ({ kind }) => kind === 'vm' || kind === 'group',
      source: (frame) => sourceOfFrame[functions.of(frame)],
      lineNumber: ({ functionLine }) => functionLine || null,
      columnNumber: null,
      resource: -1,
      originalLocation: null,
    }),
    sources: table(files.values, {
      filename: (file) => strings.of(file),
      content: (file) => (profile.sources?.get(file) ?? chunkTexts.get(file)) || null,
      id: null,
      startLine: 1,
      startColumn: 1,
      sourceMapURL: null,
    }),
    resourceTable: emptyTable('lib', 'name', 'host', 'type'),
    nativeSymbols: emptyTable('libIndex', 'address', 'name', 'functionSize'),
    sourceLocationTable: emptyTable('source', 'line', 'column'),
    // Last, since writing the tables is what numbers the strings.
    stringArray: strings.values.values(),
  };
}

function categoryOf({ kind, name }: Frame): Category {
  if (kind === 'lua' || kind === 'builtin') return 'Lua';
  if (kind === 'native') return 'Native';
  if (kind === 'trace' || (kind === 'vm' && name.startsWith('[jit '))) return 'JIT';
  return kind === 'vm' && name === '[gc]' ? 'GC' : 'Other';
}

/** Each column is a function of the row, or one value for all rows. */
function table<Row>(
  rows: readonly Row[],
  columns: Record<string, ((row: Row) => unknown) | number | null>,
): object {
  const lists = Object.entries(columns).map(([name, cell]) => [
    name,
    listOf(rows, typeof cell === 'function' ? cell : () => cell),
  ]);
  return { length: rows.length, ...Object.fromEntries(lists) };
}

function emptyTable(...columns: string[]): object {
  return table([], Object.fromEntries(columns.map((name) => [name, null])));
}
