import { formatCount, formatPlural, formatShare, type VmState } from '@ljprof/base';
import type { Profile } from '@ljprof/profile';
import { bar } from '../../text/charts';
import { paragraph, type TextStyle } from '../../text/style';
import { type Column, table } from '../../text/table';
import { reportHeading, section } from '../heading';
import { type CpuSummary, type FunctionRow, summarizeCpu, type TraceRow } from './cpu-summary';
import { burstSection, chartSection, turnSection } from './time-sections';

export const STATE_MEANINGS: Readonly<Record<VmState, string>> = {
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
const LARGE_GC_SHARE = 0.1;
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

/** `groups` is the section of `--by`, which comes first. */
export function* cpuReport(
  profile: Profile,
  top: number,
  style: TextStyle,
  groups = '',
): Iterable<string> {
  const summary = summarizeCpu(profile, top);
  const { samples, vmstate, lua, native, traces, staleLuaStacks } = summary;
  yield reportHeading(
    profile,
    `CPU profile, ${formatPlural(samples, 'sample')}${timesOf(profile, samples)}`,
    style,
  );
  if (samples === 0) return;
  yield groups;

  const amount = <Row>(heading: string, valueOf: (row: Row) => number): Column<Row>[] => [
    { heading, cell: (row) => formatCount(valueOf(row)) },
    { heading: '', cell: (row) => formatShare(valueOf(row), samples), paint: style.dim },
  ];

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

  if ((vmstate.GC ?? 0) >= LARGE_GC_SHARE * samples) {
    const note = `The collector takes ${formatShare(vmstate.GC ?? 0, samples)}, and that is the doing of whoever allocates. To see who, run \`ljprof record --memory\`, and then \`ljprof report\` on its file.`;
    yield `\n${paragraph(note, style)}`;
  }
  yield chartSection(profile, summary, style);
  yield burstSection(summary, style);
  yield turnSection(summary, style);

  const functionColumns: Column<FunctionRow>[] = [
    ...amount<FunctionRow>('self', ({ self }) => self),
    ...amount<FunctionRow>('total', ({ total }) => total),
    { heading: 'function', cell: labelOf },
  ];
  for (const [title, rows] of [
    [`Lua functions by self${traces.length > 0 ? ', with their traces' : ''}`, lua.bySelf],
    [totalsTitle(summary), lua.byTotal],
    ['Native code, builtins and the VM by self', native.bySelf],
    ['Native code, builtins and the VM by total', native.byTotal],
  ] as const) {
    if (rows.length > 0) yield section(title, table(rows, functionColumns, style), style);
  }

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
