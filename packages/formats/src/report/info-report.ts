import { formatBytes, formatCount, formatShare } from '@ljprof/base';
import type { DumpInfo, MemprofInfo, SysprofInfo } from '@ljprof/profile';
import type { TextStyle } from '../text/style';
import { table } from '../text/table';

type Line = readonly [label: string, value: string];

function exactBytes(bytes: number): string {
  return bytes < 1024 ? formatBytes(bytes) : `${formatBytes(bytes)} (${formatCount(bytes)} bytes)`;
}

function sysprofLines(info: SysprofInfo): Line[] {
  return [
    ['Samples', formatCount(info.samples)],
    ...Object.entries(info.vmstate).map(([state, count]): Line => [
      `  ${state}`,
      `${formatCount(count)} (${formatShare(count, info.samples)})`,
    ]),
    ['Stale Lua stacks', formatCount(info.staleLuaStacks)],
    ['Null host frames', formatCount(info.nullHostFrames)],
  ];
}

function memprofLines(info: MemprofInfo): Line[] {
  return [
    ['Allocations', formatCount(info.allocations)],
    ['Reallocations', formatCount(info.reallocations)],
    ['Frees', formatCount(info.frees)],
    ['Allocated', exactBytes(info.allocatedBytes)],
    ['Freed', exactBytes(info.freedBytes)],
    ['  from before the recording', exactBytes(info.earlierFreedBytes)],
    ['Live at the end', exactBytes(info.liveBytes)],
    ['Live at the peak', exactBytes(info.peakLiveBytes)],
    ['Repeated C symbols', formatCount(info.repeatedSymbols)],
  ];
}

export function infoReport(info: DumpInfo, style: TextStyle): string {
  const isCpu = info.kind === 'sysprof';
  const lines: Line[] = [
    ['Kind', isCpu ? 'sysprof (CPU samples)' : 'memprof (allocations)'],
    ['Format', `ljs ${info.symtabVersion}, ${isCpu ? 'ljp' : 'ljm'} ${info.streamVersion}`],
    ['Size', exactBytes(info.bytes)],
    ['Complete', info.complete ? 'yes' : 'no'],
    ...(info.recordings > 1 ? [['Recordings', formatCount(info.recordings)] as const] : []),
    ...(isCpu ? sysprofLines(info) : memprofLines(info)),
  ];
  return `${style.bold(info.name)}\n${table(
    lines,
    [
      { heading: '', cell: ([label]) => label, align: 'left', paint: style.dim },
      { heading: '', cell: ([, value]) => value },
    ],
    style,
  )}`;
}
