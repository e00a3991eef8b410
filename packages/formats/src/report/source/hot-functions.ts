import {
  compareText,
  type Frame,
  type Metric,
  innermostLuaFrames,
  type Profile,
  topFunctions,
  lineIn,
  valuesOf,
} from '@ljprof/profile';

export interface HotLine {
  value: number;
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
  /** Its traces and its allocation sites. */
  readonly lines: Map<number, HotLine>;
}

const NO_FRAME = -1;

const isInSource = ({ kind, file, functionLine }: Frame): boolean =>
  (kind === 'lua' || kind === 'trace') && file !== undefined && functionLine !== undefined;

/** For each frame, the value of the rows whose innermost Lua function or trace it is, by their line, or 0. */
function ownValues(profile: Profile, metric?: Metric): Map<number, Map<number, number>> {
  const { frames, rows } = profile;
  const innermost = innermostLuaFrames(profile);
  const own = new Map<number, Map<number, number>>();
  valuesOf(profile, metric).forEach((value, row) => {
    const frame = innermost[row];
    if (frame === NO_FRAME || value === 0) return;
    const byLine = own.get(frame) ?? new Map<number, number>();
    const line = lineIn(frames[frame], rows.line?.[row]);
    own.set(frame, byLine.set(line, (byLine.get(line) ?? 0) + value));
  });
  return own;
}

function addLine(
  { lines }: HotFunction,
  { kind, line = 0, traceNumbers = [] }: Frame,
  value: number,
): void {
  const hot = lines.get(line) ?? { value: 0, hasTrace: false, traceNumbers: new Set() };
  lines.set(line, hot);
  hot.value += value;
  hot.hasTrace ||= kind === 'trace';
  for (const number of traceNumbers) hot.traceNumbers.add(number);
}

/** The Lua functions that have a value of their own, largest first. */
export function hotFunctions(profile: Profile, metric?: Metric): HotFunction[] {
  const totals = new Map(
    topFunctions(profile, metric).map(({ frame, total }) => [frame.name, total]),
  );
  const own = ownValues(profile, metric);
  const functions = new Map<string, HotFunction>();
  profile.frames.forEach((frame, index) => {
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
    for (const [line, value] of own.get(index) ?? []) {
      hot.self += value;
      if (line > 0) addLine(hot, { ...frame, line }, value);
      else if (kind === 'trace' || profile.kind === 'memory') addLine(hot, frame, value);
    }
    hot.total = Math.max(hot.total, hot.self, totals.get(name) ?? 0);
    hot.name ??= frame.functionName;
  });
  return [...functions.values()]
    .filter(({ self }) => self > 0)
    .sort((a, b) => b.self - a.self || compareText(a.file, b.file) || a.firstLine - b.firstLine);
}
