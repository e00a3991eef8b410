import { millisecondsIn } from '@ljprof/base';
import {
  chooseMetric,
  labelNames,
  labelsOf,
  type Metric,
  metricInfo,
  metricsOf,
  missingLabel,
  type Profile,
  type RowTable,
  valuesOf,
} from '@ljprof/profile';
import { noticesOf, titleOf } from '@ljprof/views';
import type { Writer, WriterOptions } from '../../writer';
import { assumptionsOf, intervalOf } from '../interval';
import { PprofSymbols } from './symbols';
import {
  emptyTableToken,
  Profile as Message,
  type ProfileInput,
  type SampleInput,
  StringTable,
} from 'pprof-format';

/** In the order of Go's own heap profiles. */
const USUAL_MEMORY_METRICS: readonly Metric[] = [
  'alloc_objects',
  'alloc_space',
  'inuse_objects',
  'inuse_space',
];
const COUNTS = ['samples', 'blocks', 'objects'];
/** How many stack entries, or items of a table, make one piece of output. */
const PIECE_SIZE = 1 << 14;

export interface PprofOptions extends WriterOptions {
  /** Set it to false to write no CPU time for samples whose interval is not known. */
  readonly assumesInterval?: boolean;
}

interface SampleType {
  readonly type: string;
  readonly unit: string;
  readonly values: Float64Array;
  readonly scale: number;
}

/** Turns any choice of a profile's rows into a pprof file, uncompressed. */
export class PprofEncoder {
  /** The rows that have a value in some sample type. */
  readonly rows: Int32Array;
  private readonly types: readonly SampleType[];
  private readonly period: Omit<SampleType, 'values'>;
  private readonly defaultType: string;
  /** pprof prints these above each report, so a cut dump says so there too. */
  private readonly comments: readonly string[];

  constructor(
    private readonly profile: Profile,
    options: PprofOptions,
  ) {
    const metric = chooseMetric(profile, options.metric);
    const values = valuesOf(profile, metric);
    this.types = sampleTypes(profile, metric, options);
    this.defaultType = metric === 'samples' ? 'cpu' : metric;
    this.period = periodOf(profile, this.types);
    let assumptions = assumptionsOf(profile, options).map((words) => `Times are ${words}.`);
    if (assumptions.length > 0 && options.assumesInterval === false) {
      // The period keeps its type, which is a part of the name that Pyroscope files the samples under.
      this.types = this.types.filter(({ type }) => type !== 'cpu');
      [this.defaultType, this.period, assumptions] = [metric, { ...this.period, scale: 0 }, []];
    }
    this.comments = [titleOf(profile, options), ...assumptions, ...noticesOf(profile, options)];
    this.rows = Int32Array.from(values.keys()).filter((row) =>
      this.types.some((type) => type.values[row] > 0),
    );
  }

  get hasCpuTime(): boolean {
    return this.types.some(({ type }) => type === 'cpu');
  }

  /** The first sample type in which some rows have a value, as `type:unit:periodType:periodUnit`, and their sum in it. */
  firstTotal(rows: Int32Array): { type: string; total: number } {
    const totals = this.types.map(({ type, unit, values, scale }) => ({
      type: [type, unit, this.period.type, this.period.unit].join(':'),
      total: rows.reduce((sum, row) => sum + Math.round(values[row] * scale), 0),
    }));
    return totals.find(({ total }) => total > 0) ?? totals[0];
  }

  /** Protobuf messages that follow one another are one message, so each piece is encoded alone. */
  *encode(rows: Int32Array, timeNanos?: bigint): Generator<Uint8Array> {
    const symbols = new PprofSymbols(this.profile);
    const { strings } = symbols;
    const valueType = ({ type, unit }: Omit<SampleType, 'values'>): object => ({
      type: strings.of(type),
      unit: strings.of(unit),
    });
    yield encodePiece({
      sampleType: this.types.map(valueType),
      defaultSampleType: strings.of(this.defaultType),
      periodType: valueType(this.period),
      period: this.period.scale,
      ...timeOf(this.profile),
      ...(timeNanos !== undefined && { timeNanos }),
      comment: this.comments.map((comment) => strings.of(comment)),
    });
    yield* this.encodeSamples(rows, symbols);
    yield encodePiece({ mapping: [symbols.mapping()] });
    for (const location of batches(symbols.locations)) yield encodePiece({ location });
    for (const batch of batches(symbols.functions)) yield encodePiece({ function: batch });
    for (const batch of batches(strings.values)) {
      const stringTable = new StringTable(emptyTableToken);
      for (const text of batch) stringTable.dedup(text);
      yield encodePiece({ stringTable });
    }
  }

  private *encodeSamples(rows: Int32Array, symbols: PprofSymbols): Generator<Uint8Array> {
    const { stack } = this.profile.rows;
    const { strings } = symbols;
    const names = labelNames(this.profile.rows).filter((name) => name !== 'line');
    let sample: SampleInput[] = [];
    let size = 0;
    for (const row of rows) {
      const locationId = symbols.locationIds(stack[row]);
      sample.push({
        locationId,
        value: this.types.map(({ values, scale }) => Math.round(values[row] * scale)),
        label: labelPairs(this.profile.rows, row, names).map(([key, text]) => ({
          key: strings.of(key),
          str: strings.of(text),
        })),
      });
      size += locationId.length;
      if (size < PIECE_SIZE) continue;
      yield encodePiece({ sample });
      sample = [];
      size = 0;
    }
    yield encodePiece({ sample });
  }
}

export const writePprof: Writer = (profile, options) => {
  const encoder = new PprofEncoder(profile, options);
  return encoder.encode(encoder.rows);
};

/** Those that say anything, for pprof's `-tagfocus` and `-tagroot`. */
function labelPairs(rows: RowTable, row: number, names: string[]): [key: string, text: string][] {
  return Object.entries(labelsOf(rows, row, names))
    .filter(([name, label]) => label !== missingLabel(name))
    .map(([name, label]) => [name === 'state' ? 'vm_state' : name, String(label)]);
}

/** When it was recorded. CPU time is no duration, and only a clock can time a range. */
function timeOf({
  startTime,
  duration,
  order,
}: Profile): Pick<ProfileInput, 'timeNanos' | 'durationNanos'> {
  const nanoseconds = (time: number): bigint => BigInt(Math.round(time * 1000)) * 1000n;
  const isCut = order !== undefined && (order.from > 0 || order.to < order.length);
  if (isCut && order.axis !== 'clock') return {};
  const [skipped, length] = isCut ? [order.from, order.to - order.from] : [0, duration];
  return {
    ...(startTime !== undefined && { timeNanos: nanoseconds(startTime + skipped) }),
    ...(length !== undefined && { durationNanos: nanoseconds(length) }),
  };
}

/** Every metric that was measured, and the chosen one even if it is derived. Samples are written as time too. */
function sampleTypes(profile: Profile, chosen: Metric, options: WriterOptions): SampleType[] {
  const metrics = metricsOf(profile);
  return [...new Set([...USUAL_MEMORY_METRICS, ...metrics])]
    .filter((metric) => metrics.includes(metric))
    .map((metric) => metricInfo(profile, metric))
    .filter(({ name, isDerived }) => !isDerived || name === chosen)
    .flatMap(({ name, unit }): SampleType[] => {
      const values = valuesOf(profile, name);
      const inTime = (type: string, milliseconds: number): SampleType => ({
        type,
        unit: 'nanoseconds',
        values,
        scale: Math.round(milliseconds * 1e6),
      });
      const milliseconds = millisecondsIn(unit);
      if (milliseconds) return [inTime(name, milliseconds)];
      const type = { type: name, unit: COUNTS.includes(unit) ? 'count' : unit, values, scale: 1 };
      return name === 'samples' && !metrics.includes('cpu')
        ? [type, inTime('cpu', intervalOf(profile, options))]
        : [type];
    });
}

/** What one sample stands for. A metric that is exact, as memprof's are, has a period of 1. */
function periodOf(profile: Profile, types: readonly SampleType[]): Omit<SampleType, 'values'> {
  const { type, unit, scale } =
    types.find((each) => each.type === 'cpu' || each.type === profile.kind) ??
    types.find((each) => each.unit !== 'count') ??
    types[0];
  const step = profile.values[type] ? (metricInfo(profile, type).step ?? 1) : 1;
  return { type: unit === 'bytes' ? 'space' : type, unit, scale: Math.round(step * scale) };
}

function encodePiece(fields: ProfileInput): Uint8Array {
  return new Message({ stringTable: new StringTable(emptyTableToken), ...fields }).encode();
}

function* batches<T>(items: readonly T[]): Generator<T[]> {
  for (let at = 0; at < items.length; at += PIECE_SIZE) yield items.slice(at, at + PIECE_SIZE);
}
