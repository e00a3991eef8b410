import { formatBytes, formatCount, formatShare } from '@ljprof/base';
import {
  type DumpInfo,
  inputsOf,
  type MemprofInfo,
  type Profile,
  type SysprofInfo,
  totalOf,
} from '@ljprof/profile';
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

function dumpLines(info: DumpInfo): Line[] {
  const isCpu = info.kind === 'sysprof';
  return [
    ['Kind', isCpu ? 'sysprof (CPU samples)' : 'memprof (allocations)'],
    ['Format', `ljs ${info.symtabVersion}, ${isCpu ? 'ljp' : 'ljm'} ${info.streamVersion}`],
    ['Size', exactBytes(info.bytes)],
    ['Complete', info.complete ? 'yes' : 'no'],
    ...(info.recordings > 1 ? [['Recordings', formatCount(info.recordings)] as const] : []),
    ...(isCpu ? sysprofLines(info) : memprofLines(info)),
  ];
}

/** What a `.ljprof` file says beyond its dump. A dump alone says nothing. */
export function recordingFacts(profile: Profile): Record<string, string | number | undefined> {
  const [{ format, engine, serverVersion, instance }] = inputsOf(profile);
  if (format !== 'recording') return {};
  const { startTime, duration, interval, kind } = profile;
  return {
    engine,
    serverVersion,
    instance,
    startTime: startTime === undefined ? undefined : new Date(startTime).toISOString(),
    duration,
    interval,
    ...(kind === 'cpu' && { samples: totalOf(profile) }),
  };
}

/** Of a profile that has one input. */
export function infoReport(profile: Profile, style: TextStyle): string {
  const [{ name, complete }] = inputsOf(profile);
  const { serverVersion, instance, startTime, duration, interval } = recordingFacts(profile);
  const facts: (readonly [string, unknown])[] = [
    ['Server', serverVersion],
    ['Instance', instance],
    ['Started', startTime],
    ['Duration', duration && `${(Number(duration) / 1000).toFixed(2)} s`],
    ['Interval', interval && `${interval} ms`],
  ];
  const samplesLines: Line[] = [
    ['Kind', 'jit.profile (CPU samples)'],
    ['Complete', complete ? 'yes' : 'no'],
    ['Samples', formatCount(totalOf(profile))],
  ];
  const lines = [
    ...(profile.dumps.length > 0 ? dumpLines(profile.dumps[0]) : samplesLines),
    ...facts.flatMap(([label, value]): Line[] => (value ? [[label, String(value)]] : [])),
  ];
  return `${style.bold(name)}\n${table(
    lines,
    [
      { heading: '', cell: ([label]) => label, align: 'left', paint: style.dim },
      { heading: '', cell: ([, value]) => value },
    ],
    style,
  )}`;
}
