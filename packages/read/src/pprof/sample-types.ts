// What the sample types of a pprof file are as metrics.
import { ensurePrintable, millisecondsIn } from '@ljprof/base';
import { type MetricInfo, OWN_METRICS, type Profile } from '@ljprof/profile';
import type { ValueType } from 'pprof-format';
import type { PprofMessage } from './message';

/** A sample type, with a value for each row. */
interface SampleColumn {
  readonly name: string;
  readonly unit: string;
  readonly values: Float64Array;
}

/** In milliseconds. A smaller common divisor of CPU times is no timer's interval. */
const LEAST_INTERVAL = 0.1;

const sumOf = ({ values }: SampleColumn): number => values.reduce((sum, value) => sum + value, 0);
const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** Whether a sample type means what ljprof's metric of that name does. */
function fitsOwn({ name, unit }: Omit<SampleColumn, 'values'>, isOfCpu: boolean): boolean {
  const own = OWN_METRICS.get(name)?.info.unit;
  if (own === undefined || (own === 'samples' && !isOfCpu)) return false;
  return millisecondsIn(own)
    ? millisecondsIn(unit) !== undefined
    : unit === (own === 'bytes' ? own : 'count');
}

/** The CPU time of one sample. Pyroscope keeps only the times, and not always their period. */
function cpuStep(
  cpu: SampleColumn,
  samples: SampleColumn | undefined,
  period: number,
): number | undefined {
  const scale = millisecondsIn(cpu.unit) ?? NaN;
  if (samples) return sumOf(cpu) / sumOf(samples) || period || undefined;
  const divisor = cpu.values.reduce(gcd, 0);
  return [period, divisor].find((step) => divisor % step === 0 && step * scale >= LEAST_INTERVAL);
}

/** A profile's kind and metrics. `values` has a column for each sample type; `isOfSites` says that the stacks have no calls. */
export function metricsFrom(
  message: PprofMessage,
  values: readonly Float64Array[],
  isOfSites: boolean,
): Pick<Profile, 'kind' | 'metrics' | 'values' | 'interval'> {
  const { sampleType, periodType, defaultSampleType } = message.tables;
  const typeOf = ({ type, unit }: ValueType): Omit<SampleColumn, 'values'> => ({
    name: ensurePrintable(message.text(type)),
    unit: ensurePrintable(message.text(unit)) || 'count',
  });
  const period = {
    name: '',
    unit: '',
    ...(periodType && typeOf(periodType)),
    size: Number(message.tables.period),
  };
  const periodIn = (unit: string): number =>
    unit === period.unit && period.size < 2 ** 53 ? period.size : 0;
  const columns: SampleColumn[] = sampleType.map((type, at) => ({
    ...typeOf(type),
    values: values[at],
  }));
  const named = message.text(defaultSampleType);
  let first = columns.find(({ name }) => name === named) ?? columns[columns.length - 1];

  const cpu = columns.find(({ name, unit }) => name === 'cpu' && millisecondsIn(unit));
  const isOfCpu = cpu !== undefined || period.name === 'cpu' || period.name === '';
  let samples = columns.find((column) => column.name === 'samples' && fitsOwn(column, isOfCpu));
  const step = cpu ? cpuStep(cpu, samples, periodIn(cpu.unit)) : periodIn(period.unit);
  if (cpu && step && !samples)
    columns.unshift(
      (samples = { name: 'samples', unit: 'count', values: cpu.values.map((time) => time / step) }),
    );
  if (samples && first === cpu) first = samples;
  const interval =
    samples && step && +(step * (millisecondsIn((cpu ?? period).unit) ?? NaN)).toPrecision(9);

  /** What one sample adds to a count of blocks, at most: a period's worth of the smallest. */
  const blocksInPeriod = ({ name, values: blocks }: SampleColumn): number => {
    const bytes = columns.find((other) => other.name === name.replace(/objects$/, 'space'))?.values;
    const density = blocks.reduce(
      (most, count, row) => Math.max(most, bytes?.[row] ? count / bytes[row] : 0),
      0,
    );
    return Math.max(1, density * periodIn('bytes'));
  };
  const describe = (column: SampleColumn): [MetricInfo, Float64Array] => {
    const { name, unit } = column;
    const own = OWN_METRICS.get(name);
    if (!own || !fitsOwn(column, isOfCpu)) {
      const counts = columns.find((other) => other.unit === 'count');
      const mean = counts && unit !== 'count' ? sumOf(column) / (sumOf(counts) || Infinity) : 0;
      const free = own || name in {} || !/^\D/.test(name) ? `${name || 'value'}_${unit}` : name;
      const isCpu = column === cpu;
      const info = {
        name: free,
        label: isCpu ? 'CPU time' : free,
        unit,
        subject: 'function',
        adds: isCpu ? 'flow' : 'level',
      } as const;
      return [
        { ...info, step: Math.max(1, (isCpu && step) || periodIn(unit) || mean) },
        column.values,
      ];
    }
    const scale = millisecondsIn(unit);
    if (scale)
      return [
        { ...own.info, step: interval || own.info.step },
        column.values.map((time) => time / (1 / scale)),
      ];
    if (own.info.subject !== 'site' || isOfSites) return [own.info, column.values];
    const isSampled = periodIn('bytes') > 1;
    const size = unit === 'bytes' ? periodIn(unit) : blocksInPeriod(column);
    return [{ ...own.info, subject: 'function', ...(isSampled && { step: size }) }, column.values];
  };
  const described = [first, ...columns.filter((column) => column !== first)].map(describe);
  const metrics = described.map(([info]) => info);
  if (new Set(metrics.map(({ name }) => name)).size < metrics.length)
    throw message.damaged(
      'it has one sample type twice; if several profiles were joined, give each as a file of its own',
    );
  const ownKind = metrics.map(({ name }) => OWN_METRICS.get(name)?.kind).find(Boolean);
  return {
    kind: ownKind ?? (cpu ? 'cpu' : period.name || metrics[0].name),
    metrics,
    values: Object.fromEntries(described.map(([{ name }, column]) => [name, column])),
    ...(interval ? { interval } : {}),
  };
}
