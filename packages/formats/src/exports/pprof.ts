import {
  chooseMetric,
  type Metric,
  METRICS,
  metricsOf,
  type Profile,
  valuesOf,
} from '@ljprof/profile';
import { noticesOf, titleOf } from '@ljprof/views';
import type { Writer, WriterOptions } from '../writer';
import { intervalOf } from './interval';
import { MAPPING_ID, PprofSymbols } from './pprof-symbols';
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
  private readonly types: readonly SampleType[];
  private readonly period: SampleType;
  private readonly defaultType: string;
  /** pprof prints these above each report, so a cut dump says so there too. */
  private readonly comments: readonly string[];

  constructor(
    private readonly profile: Profile,
    options: WriterOptions,
  ) {
    const metric = chooseMetric(profile, options.metric);
    const values = valuesOf(profile, metric);
    if (profile.kind === 'cpu') {
      const scale = Math.round(intervalOf(options) * 1e6);
      this.period = { type: 'cpu', unit: 'nanoseconds', values, scale };
      this.types = [{ type: 'samples', unit: 'count', values, scale: 1 }, this.period];
      this.defaultType = 'cpu';
    } else {
      // memprof records every allocation, which makes its period one byte.
      this.period = { type: 'space', unit: 'bytes', values, scale: 1 };
      this.types = memoryTypes(profile, metric);
      this.defaultType = metric;
    }
    this.comments = [titleOf(profile, options), ...noticesOf(profile, options)];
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
      timeNanos,
      comment: this.comments.map((comment) => strings.of(comment)),
      // These flags stop readers from looking for a binary to take names from.
      mapping: [
        {
          id: MAPPING_ID,
          hasFunctions: true,
          hasFilenames: true,
          hasLineNumbers: true,
          hasInlineFrames: true,
        },
      ],
    });
    yield* this.encodeSamples(rows, symbols);
    for (const location of batches(symbols.locations)) yield encodePiece({ location });
    for (const batch of batches(symbols.functions)) yield encodePiece({ function: batch });
    for (const batch of batches(strings.values)) {
      const stringTable = new StringTable(emptyTableToken);
      for (const text of batch) stringTable.dedup(text);
      yield encodePiece({ stringTable });
    }
  }

  private *encodeSamples(rows: Int32Array, symbols: PprofSymbols): Generator<Uint8Array> {
    const { stack, state } = this.profile.rows;
    const { strings } = symbols;
    let sample: SampleInput[] = [];
    let size = 0;
    for (const row of rows) {
      const locationId = symbols.locationIds(stack[row]);
      sample.push({
        locationId,
        value: this.types.map(({ values, scale }) => Math.round(values[row] * scale)),
        label: state && [{ key: strings.of('vm_state'), str: strings.of(state[row]) }],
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
