import {
  chooseMetric,
  labelsOf,
  type RowTable,
  type Metric,
  METRICS,
  metricsOf,
  type Profile,
  valuesOf,
} from '@ljprof/profile';
import { noticesOf, titleOf } from '@ljprof/views';
import type { Writer, WriterOptions } from '../../writer';
import { assumptionsOf, intervalOf } from '../interval';
import { withRunningLines } from '../running-lines';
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
/** How many stack entries, or items of a table, make one piece of output. */
const PIECE_SIZE = 1 << 14;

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
  private readonly profile: Profile;
  private readonly types: readonly SampleType[];
  private readonly period: SampleType;
  private readonly defaultType: string;
  /** pprof prints these above each report, so a cut dump says so there too. */
  private readonly comments: readonly string[];

  constructor(given: Profile, options: WriterOptions) {
    const profile = (this.profile = withRunningLines(given));
    const metric = chooseMetric(profile, options.metric);
    const values = valuesOf(profile, metric);
    if (profile.kind === 'cpu') {
      const scale = Math.round(intervalOf(profile, options) * 1e6);
      this.period = { type: 'cpu', unit: 'nanoseconds', values, scale };
      this.types = [{ type: 'samples', unit: 'count', values, scale: 1 }, this.period];
      this.defaultType = 'cpu';
    } else {
      // memprof records every allocation, which makes its period one byte.
      this.period = { type: 'space', unit: 'bytes', values, scale: 1 };
      this.types = memoryTypes(profile, metric);
      this.defaultType = metric;
    }
    const assumptions = assumptionsOf(profile, options).map((words) => `Times are ${words}.`);
    this.comments = [titleOf(profile, options), ...assumptions, ...noticesOf(profile, options)];
    this.rows = Int32Array.from(values.keys()).filter((row) =>
      this.types.some((type) => type.values[row] > 0),
    );
  }

  /** Protobuf messages that follow one another are one message, so each piece is encoded alone. */
  *encode(rows: Int32Array, timeNanos?: bigint): Generator<Uint8Array> {
    const symbols = new PprofSymbols(this.profile);
    const { strings } = symbols;
    const valueType = ({ type, unit }: SampleType): object => ({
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
    let sample: SampleInput[] = [];
    let size = 0;
    for (const row of rows) {
      const locationId = symbols.locationIds(stack[row]);
      sample.push({
        locationId,
        value: this.types.map(({ values, scale }) => Math.round(values[row] * scale)),
        label: labelPairs(this.profile.rows, row).map(([key, text]) => ({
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
function labelPairs(rows: RowTable, row: number): [key: string, text: string][] {
  const { state, callers, fiber, instance } = labelsOf(rows, row);
  const labels = { vm_state: state, callers: callers !== 'recorded' && callers, fiber, instance };
  return Object.entries(labels).filter((pair): pair is [string, string] => Boolean(pair[1]));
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

/** The usual four, and the chosen metric if it is another. */
function memoryTypes(profile: Profile, chosen: Metric): SampleType[] {
  return [...new Set([...USUAL_MEMORY_METRICS, chosen])]
    .filter((metric) => metricsOf(profile).includes(metric))
    .map((metric) => ({
      type: metric,
      unit: METRICS[metric].unit === 'bytes' ? 'bytes' : 'count',
      values: valuesOf(profile, metric),
      scale: 1,
    }));
}

function encodePiece(fields: ProfileInput): Uint8Array {
  return new Message({ stringTable: new StringTable(emptyTableToken), ...fields }).encode();
}

function* batches<T>(items: readonly T[]): Generator<T[]> {
  for (let at = 0; at < items.length; at += PIECE_SIZE) yield items.slice(at, at + PIECE_SIZE);
}
