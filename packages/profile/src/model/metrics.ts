import { LjprofError, type Unit } from '@ljprof/base';
import type { Metric, Profile, ProfileKind } from './profile';

export interface MetricInfo {
  readonly kind: ProfileKind;
  readonly unit: Unit;
  /** For a heading or a menu. */
  readonly label: string;
}

export const METRICS: Readonly<Record<Metric, MetricInfo>> = {
  samples: { kind: 'cpu', unit: 'samples', label: 'CPU samples' },
  alloc_space: { kind: 'memory', unit: 'bytes', label: 'Allocated bytes' },
  alloc_objects: { kind: 'memory', unit: 'blocks', label: 'Allocated blocks' },
  inuse_space: { kind: 'memory', unit: 'bytes', label: 'Live bytes at the end' },
  inuse_objects: { kind: 'memory', unit: 'blocks', label: 'Live blocks at the end' },
  peak_space: { kind: 'memory', unit: 'bytes', label: "Bytes at the heap's peak" },
  survived_space: { kind: 'memory', unit: 'bytes', label: 'Bytes that outlived the collector' },
  survived_objects: { kind: 'memory', unit: 'blocks', label: 'Blocks that outlived the collector' },
  shortlived_space: { kind: 'memory', unit: 'bytes', label: 'Short-lived bytes' },
  shortlived_objects: { kind: 'memory', unit: 'blocks', label: 'Short-lived blocks' },
};

export const METRIC_NAMES = Object.keys(METRICS) as readonly Metric[];

/** The metrics that a profile has, in the order of `METRICS`. */
export function metricsOf(profile: Profile): Metric[] {
  return METRIC_NAMES.filter((metric) => profile.values[metric] !== undefined);
}

/** The metric that was asked for, or the profile's first. It is an error if the profile lacks it. */
export function chooseMetric(profile: Profile, metric?: Metric): Metric {
  const available = metricsOf(profile);
  if (metric === undefined) return available[0];
  if (available.includes(metric)) return metric;
  const kind = profile.kind === 'cpu' ? 'CPU' : 'memory';
  throw new LjprofError(
    'bad-option',
    `this ${kind} profile has no metric ${metric}; it has ${available.join(', ')}`,
  );
}

/** A value for each row. */
export function valuesOf(profile: Profile, metric?: Metric): Float64Array {
  return profile.values[chooseMetric(profile, metric)] as Float64Array;
}

export function totalOf(profile: Profile, metric?: Metric): number {
  return sumOf(valuesOf(profile, metric));
}

/** Unlike `reduce`, it makes no call for each value, which is slow in code that runs once. */
export function sumOf(values: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at];
  return sum;
}
