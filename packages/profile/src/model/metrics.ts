import { LjprofError, printable, sumOf } from '@ljprof/base';
import type { Metric, MetricInfo, Profile, ProfileKind } from './profile';

type Definition = Omit<MetricInfo, 'name'>;
export type Measured = Pick<Profile, 'metrics' | 'values'>;

const CALLS = { subject: 'function', adds: 'flow' } as const;
const ALLOCATED = { subject: 'site', adds: 'flow', rateLabel: 'Allocation' } as const;
const LIVE = { subject: 'site', adds: 'level' } as const;
const DERIVED = { ...LIVE, isDerived: true } as const;
const RETAINED = { subject: 'holder', adds: 'level' } as const;

const bytesOf = (family: string): Pick<MetricInfo, 'unit' | 'blockSize'> => ({
  unit: 'bytes',
  blockSize: [`${family}_space`, `${family}_objects`],
});

/** The metrics that ljprof records, for each kind of profile. A profile's default is the first that it has. */
const DEFINITIONS: Readonly<Record<string, Readonly<Record<Metric, Definition>>>> = {
  cpu: {
    wall: { ...CALLS, unit: 'milliseconds', step: 10, overlaps: true, label: 'Clock time' },
    samples: { ...CALLS, unit: 'samples', step: 1, label: 'CPU samples', rateLabel: 'CPU' },
    stall: { ...CALLS, unit: 'milliseconds', step: 10, isDerived: true, label: 'Time in stalls' },
  },
  memory: {
    alloc_space: { ...ALLOCATED, ...bytesOf('alloc'), label: 'Allocated bytes' },
    alloc_objects: { ...ALLOCATED, unit: 'blocks', label: 'Allocated blocks' },
    inuse_space: { ...LIVE, ...bytesOf('inuse'), label: 'Live bytes at the end' },
    inuse_objects: { ...LIVE, unit: 'blocks', label: 'Live blocks at the end' },
    peak_space: {
      ...DERIVED,
      ...bytesOf('alloc'),
      adds: 'peak',
      label: "Bytes at the heap's peak",
    },
    survived_space: {
      ...DERIVED,
      ...bytesOf('survived'),
      label: 'Bytes that outlived the collector',
    },
    survived_objects: { ...DERIVED, unit: 'blocks', label: 'Blocks that outlived the collector' },
    shortlived_space: { ...DERIVED, ...bytesOf('shortlived'), label: 'Short-lived bytes' },
    shortlived_objects: { ...DERIVED, unit: 'blocks', label: 'Short-lived blocks' },
  },
  heap: {
    retained_space: { ...RETAINED, ...bytesOf('retained'), label: 'Retained bytes' },
    retained_objects: { ...RETAINED, unit: 'objects', label: 'Retained objects' },
    pinned_space: { ...RETAINED, unit: 'bytes', label: 'Bytes of pinned tuples' },
  },
};

/** By name: each metric that ljprof records, and the kind of profile that has it. */
export const OWN_METRICS: ReadonlyMap<Metric, { kind: ProfileKind; info: MetricInfo }> = new Map(
  Object.entries(DEFINITIONS).flatMap(([kind, metrics]) =>
    Object.entries(metrics).map(
      ([name, definition]) => [name, { kind, info: { name, ...definition } }] as const,
    ),
  ),
);

/** Describes a metric of a profile or of a diff. */
export function metricInfo({ metrics }: Pick<Profile, 'metrics'>, metric: Metric): MetricInfo {
  const info = metrics?.find(({ name }) => name === metric) ?? OWN_METRICS.get(metric)?.info;
  if (info) return info;
  const known = [...OWN_METRICS.keys()].join(', ');
  throw new LjprofError(
    'bad-option',
    `"${printable(String(metric))}" is not a metric; they are ${known}`,
  );
}

/** Describes the metric that was asked for, or the profile's default. */
export function chosenInfo(profile: Profile, metric?: Metric): MetricInfo {
  return metricInfo(profile, chooseMetric(profile, metric));
}

/** The names of a profile's metrics, with its default first. */
export function metricsOf({ metrics = [], values }: Pick<Profile, 'metrics' | 'values'>): Metric[] {
  const names = new Set([...metrics.map(({ name }) => name), ...OWN_METRICS.keys()]);
  return [...names].filter((metric) => values[metric] !== undefined);
}

/** The metrics of one profile that another has too, in the same unit. */
export function sharedMetrics(ours: Measured, theirs: Measured): Metric[] {
  const others = metricsOf(theirs);
  return metricsOf(ours).filter(
    (metric) =>
      others.includes(metric) && metricInfo(ours, metric).unit === metricInfo(theirs, metric).unit,
  );
}

/** `CPU profile` or `memory profile`. */
export function kindName(kind: ProfileKind): string {
  return `${kind === 'cpu' ? 'CPU' : kind} profile`;
}

/** The metric that was asked for, or the profile's first. It is an error if the profile lacks it. */
export function chooseMetric(profile: Profile, metric?: Metric): Metric {
  const available = metricsOf(profile);
  if (metric === undefined) return available[0];
  if (available.includes(metric)) return metric;

  throw new LjprofError(
    'bad-option',
    `this ${kindName(profile.kind)} has no metric ${printable(String(metric))}; it has ${available.join(', ')}`,
  );
}

/** A value for each row. */
export function valuesOf(profile: Profile, metric?: Metric): Float64Array {
  return profile.values[chooseMetric(profile, metric)] as Float64Array;
}

export function totalOf(profile: Profile, metric?: Metric): number {
  return sumOf(valuesOf(profile, metric));
}
