import { formatAmount, formatPlural, formatShare, formatValue, type Unit } from '@ljprof/base';
import {
  chooseMetric,
  type Interpreted,
  interpretedFunctions,
  type Metric,
  metricInfo,
  placedSuspects,
  type Profile,
  siteTotals,
  totalOf,
} from '@ljprof/profile';
import { blockersByLine, explanationOf, wordingOf } from '@ljprof/views';
import { paragraph, type TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { reportHeading, section } from '../heading';
import { suspectList } from '../memory/suspect-list';
import { LONGEST_LINE, SHORTEST_LINE, sourceText } from './excerpt';
import { type HotFunction, hotFunctions, type HotLine } from './hot-functions';

interface Setting {
  readonly hasCalls: boolean;
  readonly interpreted: readonly Interpreted[];
  readonly unit: Unit;
  readonly sum: number;
  readonly style: TextStyle;
}

type Blockers = ReturnType<typeof blockersByLine>;

interface Row {
  readonly value: number;
  /** With the Lua that the line calls. */
  readonly total: number;
  readonly label: string;
  readonly number: string;
  readonly text: string;
}

/** Stands for lines that are left out. */
const GAP = -1;
/** A function of at most this many lines is shown whole. */
const SHORT_FUNCTION = 24;
const CONTEXT = 3;
/** Between a table's columns. */
const GUTTER = 2;
const MOST_TRACE_NUMBERS = 3;
const MOST_FILES = 3;

/** The start of the function, and the surroundings of each line that has a figure. */
function linesToShow(
  { firstLine, lastLine = 0, lines }: HotFunction,
  blockers: Blockers,
): number[] {
  const start = Math.max(1, firstLine);
  const wanted = new Set<number>();
  const want = (from: number, to: number): void => {
    for (let line = Math.max(start, from); line <= Math.min(lastLine, to); line++) wanted.add(line);
  };
  if (lines.size === 0 || lastLine - start < SHORT_FUNCTION)
    want(start, start + SHORT_FUNCTION - 1);
  want(firstLine, firstLine);
  for (const line of [...lines.keys(), ...blockers.keys()]) want(line - CONTEXT, line + CONTEXT);
  return [...wanted]
    .sort((a, b) => a - b)
    .flatMap((line) => (wanted.has(line + 1) || line === lastLine ? [line] : [line, GAP]));
}

function traceLabel({ hasTrace, traceNumbers }: HotLine): string {
  if (!hasTrace) return '';
  const numbers = [...traceNumbers].sort((a, b) => a - b);
  const more = numbers.length - MOST_TRACE_NUMBERS;
  return `trace ${numbers.slice(0, MOST_TRACE_NUMBERS).join(',')}${more > 0 ? ` +${more}` : ''}`.trimEnd();
}

function rowsOf(hot: HotFunction, source: readonly string[], blockers: Blockers): Row[] {
  const untraced = [...hot.lines.values()].reduce((rest, { value }) => rest - value, hot.self);
  return linesToShow(hot, blockers).flatMap((line) => {
    const own = hot.lines.get(line);
    const blocker = blockers.get(line);
    const figure = {
      value: own?.value ?? 0,
      total: own?.total ?? 0,
      label: blocker ? `no JIT: ${wordingOf(blocker).label}` : own ? traceLabel(own) : '',
    };
    const code = {
      number: line === GAP ? '⋮' : String(line),
      text: source[line - 1] ?? '',
    };
    // A CPU sample outside a trace has no line, so it stands beside the function's first.
    if (line !== hot.firstLine || untraced === 0) return { ...figure, ...code };
    const first = { value: untraced, total: untraced, label: '', ...code };
    return own ? [first, { ...figure, number: '', text: '' }] : first;
  });
}

function listFunction(hot: HotFunction, source: readonly string[], setting: Setting): string {
  const { hasCalls, unit, sum, style } = setting;
  // The closure on a line that makes one is not to blame, and nor is the function round one that is.
  const isOwn = ({ blocker }: Interpreted): boolean => blocker?.at.functionLine === hot.firstLine;
  const blockers = blockersByLine(setting.interpreted.filter(isOwn), hot.file);
  const explanations = setting.interpreted.flatMap(({ frame, blocker }) =>
    blocker && frame.file === hot.file && frame.functionLine === hot.firstLine
      ? paragraph(`Not compiled: ${explanationOf(blocker)}`, style, style.cyan)
      : [],
  );
  const rows = rowsOf(hot, source, blockers);
  const figure =
    (format: (value: number) => string, width: number) =>
    ({ value }: Row) =>
      (value > 0 ? format(value) : '').padStart(width);
  const withCallees: Column<Row> = {
    heading: '',
    cell: ({ value, total }) => (total > value ? `total ${formatShare(total, sum)}` : ''),
    paint: style.cyan,
  };
  const margin: Column<Row>[] = [
    {
      heading: '',
      cell: figure((value) => formatValue(value, unit), hasCalls ? 5 : 8),
      paint: style.yellow,
    },
    { heading: '', cell: figure((value) => formatShare(value, sum), 5), paint: style.dim },
    ...(rows.some(({ value, total }) => total > value) ? [withCallees] : []),
    { heading: '', cell: ({ label }) => label, align: 'left', paint: style.cyan },
    { heading: '', cell: ({ number }) => number, paint: style.dim },
  ];
  const marginWidth = margin.reduce(
    (width, { cell }) =>
      width + GUTTER + rows.reduce((most, row) => Math.max(most, cell(row).length), 0),
    GUTTER,
  );
  const room = Math.min(LONGEST_LINE, Math.max(SHORTEST_LINE, style.width - marginWidth));
  const code: Column<Row> = {
    heading: '',
    cell: ({ text }) => sourceText(text, room),
    paint: (text, { value }) => (value > 0 ? style.bold(text) : text),
  };

  const place = `${hot.file}:${hot.firstLine}`;
  const amount = (value: number): string =>
    `${formatAmount(value, unit)} (${formatShare(value, sum)})`;
  const figures = hasCalls
    ? `here ${amount(hot.self)}, total ${amount(hot.total)}`
    : amount(hot.self);
  const title = style.bold(hot.name ? `${hot.name} (${place})` : place);
  return `\n${title}: ${figures}\n${table(rows, [...margin, code], style)}${explanations.join('')}`;
}

function missingNote(missing: readonly HotFunction[], sum: number): string {
  const files = [...new Set(missing.map(({ file }) => file))];
  const share = formatShare(
    missing.reduce((total, { self }) => total + self, 0),
    sum,
  );
  const more =
    files.length > MOST_FILES
      ? ` and ${formatPlural(files.length - MOST_FILES, 'other file')}`
      : '';
  return `${share === '0.0%' ? 'Under 0.1%' : share} is in Lua whose source was not found or does not fit: ${files.slice(0, MOST_FILES).join(', ')}${more}.`;
}

function nativeNote(profile: Profile, metric: Metric, sum: number): string | false {
  const native = siteTotals(profile, metric).filter(({ frame }) => frame.kind === 'native');
  const share = formatShare(
    native.reduce((total, { self }) => total + self, 0),
    sum,
  );
  const names = native.slice(0, MOST_FILES).map(({ frame }) => frame.name);
  return (
    share !== '0.0%' &&
    `${share} was made in C, and stands on no line: ${names.join(', ')}${native.length > MOST_FILES ? ' and others' : ''}.`
  );
}

function linesNote({ stacks, inputs = [] }: Profile): string {
  if (!stacks.line)
    return 'A sample has no line: it stands where its trace starts, or else where its function does. So what is here includes the C that the function calls.';
  const isLate = inputs.some(({ samplesVersion }) => samplesVersion === 1);
  return isLate
    ? 'Time in a C function stands on the line that follows its call.'
    : 'Time in a C function stands on the line that calls it. A total includes the Lua functions that the line calls.';
}

/** The source of the `top` hottest Lua functions that have any, with the figures beside it. */
export function* sourceListing(
  profile: Profile,
  top: number,
  style: TextStyle,
  wanted?: Metric,
): Iterable<string> {
  const metric = chooseMetric(profile, wanted);
  const { unit, label, subject } = metricInfo(profile, metric);
  const interpreted = metric === 'samples' ? interpretedFunctions(profile) : [];
  const setting = {
    interpreted,
    hasCalls: subject === 'function',
    unit,
    sum: totalOf(profile, metric),
    style,
  };
  const what = metric === 'samples' ? 'CPU profile' : label.toLowerCase();
  yield reportHeading(profile, `${what}, ${formatAmount(setting.sum, unit)}`, style, metric);
  const isOfLeaks = wanted === undefined || /^(survived|inuse)_/.test(metric);
  const suspects = isOfLeaks ? placedSuspects(profile).slice(0, top) : [];
  if (suspects.length > 0)
    yield section('Suspected leaks', suspectList(profile, suspects, style), style);

  const functions = hotFunctions(profile, metric);
  const hasSource = ({ file, lastLine }: HotFunction): boolean =>
    lastLine !== undefined && profile.sources?.has(file) === true;
  const listed = functions.filter(hasSource).slice(0, top);
  for (const hot of listed) {
    yield listFunction(hot, (profile.sources?.get(hot.file) ?? '').split('\n'), setting);
  }

  const missing = functions.filter((hot) => !hasSource(hot));
  const notes = [
    functions.length === 0 && 'None of it is in a Lua function.',
    listed.length > 0 && setting.hasCalls && linesNote(profile),
    !setting.hasCalls && nativeNote(profile, metric, setting.sum),
    !setting.hasCalls &&
      listed.some(({ lines }) => [...lines.values()].some(({ hasTrace }) => hasTrace)) &&
      'What a trace allocates stands on the line where it starts.',
    missing.length > 0 && missingNote(missing, setting.sum),
  ];
  for (const note of notes) if (note) yield `\n${paragraph(note, style, style.dim)}`;
}
