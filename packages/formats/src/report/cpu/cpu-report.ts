import { formatCount, formatPlural, formatShare, type VmState } from '@ljprof/base';
import { collectorWork, type Profile } from '@ljprof/profile';
import { bar } from '../../text/charts';
import { paragraph, type TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { reportHeading, section } from '../heading';
import { stallSection } from '../latency';
import { collectorSection } from './collector-section';
import { type CpuSummary, type FunctionRow, summarizeCpu, type TraceRow } from './cpu-summary';
import { jitSections } from './jit-sections';
import { requestSection, threadSection } from './server-sections';
import { burstSection, chartSection, turnSection } from './time-sections';

const STATE_MEANINGS: Readonly<Record<VmState, string>> = {
  INTERP: 'the interpreter itself, or outside the VM',
  LFUNC: 'interpreted Lua',
  FFUNC: 'fast builtins',
  CFUNC: 'C functions',
  GC: 'garbage collection',
  EXIT: 'leaving a trace',
  RECORD: 'recording a trace',
  OPT: 'optimizing a trace',
  ASM: 'assembling a trace',
  TRACE: 'compiled Lua',
};

const BAR_WIDTH = 20;
const MOST_TRACE_NUMBERS = 4;

function labelOf({ name, kind, file, line }: FunctionRow): string {
  return kind === 'native' && file !== undefined
    ? `${name} (${file}${line ? `:${line}` : ''})`
    : name;
}

function numbersOf({ numbers }: TraceRow): string {
  const more = numbers.length - MOST_TRACE_NUMBERS;
  return numbers.slice(0, MOST_TRACE_NUMBERS).join(', ') + (more > 0 ? ` +${more}` : '');
}

function timesOf({ interval, duration, filters }: Profile, samples: number): string {
  const seconds = (milliseconds: number): string => `${(milliseconds / 1000).toFixed(2)} s`;
  if (interval === undefined) return '';
  const isWhole = duration !== undefined && !filters?.some(({ option }) => option === 'range');
  return `, ${seconds(samples * interval)}${isWhole ? ` of CPU in ${seconds(duration)}` : ''}`;
}

function totalsTitle({ samplesWithoutCallers, samplesWithEstimatedCallers }: CpuSummary): string {
  const doubt = samplesWithEstimatedCallers
    ? ', partly estimated'
    : samplesWithoutCallers > 0
      ? ', at least'
      : '';
  return `Lua functions by total${doubt}`;
}

function amountColumns<Row>(
  heading: string,
  valueOf: (row: Row) => number,
  samples: number,
  style: TextStyle,
): Column<Row>[] {
  return [
    { heading, cell: (row) => formatCount(valueOf(row)) },
    { heading: '', cell: (row) => formatShare(valueOf(row), samples), paint: style.dim },
  ];
}

function functionTables(
  summary: CpuSummary,
  top: number,
): [title: string, rows: readonly FunctionRow[]][] {
  const { lua, cFunctions, native, traces } = summary;
  if (!cFunctions || cFunctions.length + lua.byTotal.length === 0)
    return [
      [`Lua functions by self${traces.length > 0 ? ', with their traces' : ''}`, lua.bySelf],
      [totalsTitle(summary), lua.byTotal],
      ['Native code, builtins and the VM by self', native.bySelf],
      ['Native code, builtins and the VM by total', native.byTotal],
    ];
  const bySelf = [...lua.bySelf, ...cFunctions].sort((a, b) => b.self - a.self);
  return [
    ['Lua and C functions by self, with the native code that they call', bySelf.slice(0, top)],
    [totalsTitle(summary), lua.byTotal],
    [
      'Native code by self',
      native.bySelf.filter(({ kind }) => kind === 'native').slice(0, Math.ceil(top / 2)),
    ],
  ];
}

function functionSections(summary: CpuSummary, top: number, style: TextStyle): string {
  const amount = (field: 'self' | 'total'): Column<FunctionRow>[] =>
    amountColumns(field, (row) => row[field], summary.samples, style);
  return functionTables(summary, top)
    .filter(([, rows]) => rows.length > 0)
    .map(([title, rows]) => {
      const hasSelf = !summary.cFunctions || rows.some(({ self }) => self > 0);
      const columns = [
        ...(hasSelf ? amount('self') : []),
        ...amount('total'),
        { heading: 'function', cell: labelOf },
      ];
      return section(title, table(rows, columns, style), style);
    })
    .join('');
}

/** `groups` is the section of `--by`, which comes first. */
export function* cpuReport(
  profile: Profile,
  top: number,
  style: TextStyle,
  groups = '',
): Iterable<string> {
  const summary = summarizeCpu(profile, top);
  const { samples, vmstate, requests, threads, cFunctions, native, traces, staleLuaStacks } =
    summary;
  yield reportHeading(
    profile,
    `CPU profile, ${formatPlural(samples, 'sample')}${timesOf(profile, samples)}`,
    style,
  );
  // A recording that has waited for a stall leads with it.
  const stalls = stallSection(profile, top, style);
  const leadsWithStalls = samples === 0 || profile.inputs?.some(({ awaitedStall }) => awaitedStall);
  if (leadsWithStalls) yield stalls;
  if (samples === 0) return;
  yield groups;

  if (
    requests &&
    !profile.filters?.some(({ option, value }) => option === 'by' && value === 'request')
  )
    yield requestSection(requests, samples, style);
  const functions = functionSections(summary, top, style);
  // The sampler's stacks answer most questions, and a dump's have to be read with its VM states in mind.
  if (cFunctions) yield functions;
  if (threads) yield threadSection(threads, style);

  const amount = <Row>(heading: string, valueOf: (row: Row) => number): Column<Row>[] =>
    amountColumns(heading, valueOf, samples, style);

  const states = Object.entries(vmstate) as [VmState, number][];
  if (states.length > 0) {
    const columns: Column<[VmState, number]>[] = [
      { heading: '', cell: ([state]) => state, align: 'left' },
      ...amount<[VmState, number]>('', ([, count]) => count),
      { heading: '', cell: ([, count]) => bar(count / samples, BAR_WIDTH), paint: style.cyan },
      { heading: '', cell: ([state]) => STATE_MEANINGS[state], paint: style.dim },
    ];
    yield section('VM state', table(states, columns, style), style);
  }

  yield jitSections(profile, samples, top, style);
  yield collectorSection(
    collectorWork(profile),
    { samples, inCollector: vmstate.GC ?? 0 },
    top,
    style,
  );
  const outsideLua = cFunctions?.length ? { ...native, bySelf: cFunctions } : native;
  yield chartSection(profile, { ...summary, native: outsideLua }, style);
  yield burstSection(summary, style);
  if (!leadsWithStalls) yield stalls;
  yield turnSection(summary, style);

  if (!cFunctions) yield functions;

  if (traces.length > 0) {
    const columns: Column<TraceRow>[] = [
      ...amount<TraceRow>('samples', (trace) => trace.samples),
      {
        heading: traces.some(({ numbers }) => numbers.length > 0) ? 'trace numbers' : '',
        cell: numbersOf,
        align: 'left',
      },
      { heading: 'starts at', cell: ({ name }) => name },
    ];
    yield section('Traces', table(traces, columns, style), style);
  }

  if (staleLuaStacks > 0) {
    const note = `${formatPlural(staleLuaStacks, 'sample')} had the Lua stack of a fiber that was not running. Those Lua frames are left out, and the samples count by their native frames.`;
    yield `\n${paragraph(note, style, style.dim)}`;
  }
}
