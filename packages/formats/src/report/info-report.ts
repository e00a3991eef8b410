import { formatBytes, formatCount, formatShare, formatTime } from '@ljprof/base';
import {
  type DumpInfo,
  type InputInfo,
  inputsOf,
  type MemprofInfo,
  metricInfo,
  metricsOf,
  type Profile,
  type SysprofInfo,
  totalOf,
} from '@ljprof/profile';
import type { TextStyle } from '../text/style';
import { table } from '../text/table';

type FactLine = readonly [label: string, value: string];

function exactBytes(bytes: number): string {
  return bytes < 1024 ? formatBytes(bytes) : `${formatBytes(bytes)} (${formatCount(bytes)} bytes)`;
}

function sysprofLines(info: SysprofInfo): FactLine[] {
  return [
    ['Samples', formatCount(info.samples)],
    ...Object.entries(info.vmstate).map(([state, count]): FactLine => [
      `  ${state}`,
      `${formatCount(count)} (${formatShare(count, info.samples)})`,
    ]),
    ['Stale Lua stacks', formatCount(info.staleLuaStacks)],
    ['Null host frames', formatCount(info.nullHostFrames)],
  ];
}

function memprofLines(info: MemprofInfo): FactLine[] {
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

function dumpLines(info: DumpInfo): FactLine[] {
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

interface RecordingFacts extends Pick<
  InputInfo,
  | 'engine'
  | 'serverVersion'
  | 'instance'
  | 'duration'
  | 'interval'
  | 'requests'
  | 'threads'
  | 'pauses'
> {
  readonly startTime?: string;
  readonly samples?: number;
}

/** What a `.ljprof` file says beyond its dump. A dump alone says nothing. */
export function recordingFacts(profile: Profile): RecordingFacts {
  const [{ format, engine, serverVersion, instance, requests, threads, pauses }] =
    inputsOf(profile);
  if (format !== 'recording') return {};
  const { startTime, duration, interval, values } = profile;
  return {
    engine,
    serverVersion,
    instance,
    startTime: startTime === undefined ? undefined : new Date(startTime).toISOString(),
    duration,
    interval,
    ...(values.samples && { samples: totalOf(profile, 'samples') }),
    ...(engine === 'sampler' && { requests, threads, pauses }),
  };
}

/** Of a profile that has one input. */
export function infoReport(profile: Profile, style: TextStyle): string {
  const [{ name, complete }] = inputsOf(profile);
  const {
    engine,
    serverVersion,
    instance,
    startTime,
    duration,
    interval,
    requests,
    threads,
    pauses,
  } = recordingFacts(profile);
  const facts: (readonly [string, unknown])[] = [
    ['Server', serverVersion],
    ['Instance', instance],
    ['Started', startTime],
    ['Duration', duration && `${(Number(duration) / 1000).toFixed(2)} s`],
    ['Interval', interval && `${interval} ms`],
    ['Requests', requests && formatCount(requests)],
    ['Other threads', threads?.map(({ name, cpu }) => `${name} ${formatTime(cpu)}`).join(', ')],
    [
      'Pauses',
      pauses &&
        `${formatCount(pauses.count)}, of ${formatTime(pauses.median)} at the median and ${formatTime(pauses.percentile99)} at the 99th percentile`,
    ],
  ];
  const samplesLines: FactLine[] = [
    [
      'Kind',
      `${engine} (${metricsOf(profile)
        .map((metric) => metricInfo(profile, metric).label)
        .join(', ')})`,
    ],
    ['Complete', complete ? 'yes' : 'no'],
    ...(profile.values.samples
      ? [['Samples', formatCount(totalOf(profile, 'samples'))] as const]
      : []),
  ];
  const lines = [
    ...(profile.dumps.length > 0 ? dumpLines(profile.dumps[0]) : samplesLines),
    ...facts.flatMap(([label, value]): FactLine[] => (value ? [[label, String(value)]] : [])),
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
