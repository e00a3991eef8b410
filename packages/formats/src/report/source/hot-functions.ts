import {
  chosenInfo,
  compareText,
  type Frame,
  groupBy,
  lineTotals,
  type Metric,
  type Profile,
  topFunctions,
} from '@ljprof/profile';

export interface HotLine {
  /** With the builtins and native code that it called. */
  value: number;
  /** With the Lua that it called too. */
  total: number;
  /** Whether the value is that of traces which start here, and may run over other lines. */
  hasTrace: boolean;
  readonly traceNumbers: Set<number>;
}

export interface HotFunction {
  readonly file: string;
  /** 0 for a main chunk. */
  readonly firstLine: number;
  /** Missing if its source was not read. */
  lastLine?: number;
  /** As its source gives it. */
  name?: string;
  /** With its traces, and the builtins and native code that it called. */
  self: number;
  total: number;
  /** The lines that ran or called, and those of its traces and its allocation sites. */
  readonly lines: Map<number, HotLine>;
}

const isInSource = ({ kind, file, functionLine }: Frame): boolean =>
  (kind === 'lua' || kind === 'trace') && file !== undefined && functionLine !== undefined;

function addLine(
  { lines }: HotFunction,
  { kind, line = 0, traceNumbers = [] }: Frame,
  value: number,
  total = value,
): void {
  const hot = lines.get(line) ?? { value: 0, total: 0, hasTrace: false, traceNumbers: new Set() };
  lines.set(line, hot);
  hot.value += value;
  hot.total += total;
  hot.hasTrace ||= kind === 'trace';
  for (const number of traceNumbers) hot.traceNumbers.add(number);
}

/** The Lua functions that have a value of their own, largest first. */
export function hotFunctions(profile: Profile, metric?: Metric): HotFunction[] {
  const totals = new Map(
    topFunctions(profile, metric).map(({ frame, total }) => [frame.name, total]),
  );
  const own = groupBy(lineTotals(profile, metric), ({ frame }): Frame => frame);
  const isOfSites = chosenInfo(profile, metric).subject === 'site';
  const functions = new Map<string, HotFunction>();
  profile.frames.forEach((frame) => {
    if (!isInSource(frame)) return;
    const { file = '', functionLine: firstLine = 0, functionEndLine: lastLine, kind, name } = frame;
    const key = `${firstLine} ${file}`;
    const hot: HotFunction = functions.get(key) ?? {
      file,
      firstLine,
      lastLine,
      self: 0,
      total: 0,
      lines: new Map(),
    };
    functions.set(key, hot);
    hot.lastLine ??= lastLine;
    for (const { line, self, total } of own.get(frame) ?? []) {
      hot.self += self;
      if (line > 0) addLine(hot, { ...frame, line }, self, total);
      else if (self > 0 && (kind === 'trace' || isOfSites)) addLine(hot, frame, self);
    }
    hot.total = Math.max(hot.total, hot.self, totals.get(name) ?? 0);
    hot.name ??= frame.functionName;
  });
  return [...functions.values()]
    .filter(({ self }) => self > 0)
    .sort((a, b) => b.self - a.self || compareText(a.file, b.file) || a.firstLine - b.firstLine);
}
