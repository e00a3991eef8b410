// Plain data to compact JSON and back. It goes by the data's own shape and knows no field by name,
// so whatever the model gains comes through with no change here.
import { Numbering } from '@ljprof/base';
import { type NumberText, readNumberText, toNumberText } from './number-text';
import { finished, PAUSE, type Steps } from './steps';

const COLUMN_TYPES = { Int32Array, Uint32Array, Uint8Array, Float64Array };
type ColumnType = keyof typeof COLUMN_TYPES;

/** What JSON has no short form for says what it is in `is`. */
export type Packed =
  | string
  | number
  | boolean
  | null
  | readonly Packed[]
  | { readonly is: 'undefined' }
  | { readonly is: 'bigint' | 'number'; readonly text: string }
  | { readonly is: 'object'; readonly fields: Readonly<Record<string, Packed>> }
  | { readonly is: 'map' | 'set'; readonly items: Packed }
  | { readonly is: 'column'; readonly type: ColumnType; readonly numbers: NumberText }
  | { readonly is: 'fractions'; readonly type: ColumnType; readonly numbers: Packed }
  | { readonly is: 'numbers'; readonly numbers: NumberText }
  | { readonly is: 'texts'; readonly texts: readonly string[] }
  | { readonly is: 'labels'; readonly labels: Packed; readonly indices: NumberText }
  | { readonly is: 'records'; readonly length: number; readonly fields: readonly PackedField[] };

/** One field of many records: its values and, unless all do, which of the records have it. */
type PackedField = readonly [name: string, values: Packed, holders?: NumberText];

/** A shorter list is not worth taking apart. */
const LONG_LIST = 16;

/** Unlike `instanceof`, it holds for data from another realm. */
function typeOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

function* packRecords(records: readonly Record<string, unknown>[]): Steps<Packed> {
  const columns = new Map<string, { holders: number[]; values: unknown[] }>();
  records.forEach((record, index) => {
    for (const name in record) {
      if (record[name] === undefined) continue;
      const column = columns.get(name) ?? { holders: [], values: [] };
      columns.set(name, column);
      column.holders.push(index);
      column.values.push(record[name]);
    }
  });
  const fields: PackedField[] = [];
  for (const [name, { holders, values }] of columns) {
    const packed = yield* packList(values);
    const isPartial = holders.length < records.length;
    fields.push(isPartial ? [name, packed, toNumberText(holders)] : [name, packed]);
  }
  return { is: 'records', length: records.length, fields };
}

function* packTexts(texts: readonly string[]): Steps<Packed> {
  const labels = new Numbering<string>();
  const indices = texts.map((text) => labels.of(text));
  if (labels.values.length > texts.length / 2) return { is: 'texts', texts };
  return {
    is: 'labels',
    labels: yield* packList(labels.values),
    indices: toNumberText(indices) as NumberText,
  };
}

function* packList(list: readonly unknown[]): Steps<Packed> {
  if (list.length >= LONG_LIST) {
    yield PAUSE;
    if (list.every((item) => typeof item === 'string')) return yield* packTexts(list);
    const numbers = list.every((item) => typeof item === 'number') && toNumberText(list);
    if (numbers) return { is: 'numbers', numbers };
    if (list.every((item) => typeOf(item) === 'Object')) {
      return yield* packRecords(list as Record<string, unknown>[]);
    }
  }
  const items: Packed[] = [];
  for (const item of list) items.push(yield* packInSteps(item));
  return items;
}

export function* packInSteps(value: unknown): Steps<Packed> {
  if (value === undefined) return { is: 'undefined' };
  if (typeof value === 'bigint') return { is: 'bigint', text: String(value) };
  if (typeof value === 'number' && !Number.isFinite(value))
    return { is: 'number', text: `${value}` };
  if (value === null || /string|number|boolean/.test(typeof value)) return value as Packed;
  if (Array.isArray(value)) return yield* packList(value);
  const type = typeOf(value);
  if (type === 'Map' || type === 'Set') {
    return {
      is: type === 'Map' ? 'map' : 'set',
      items: yield* packList([...(value as Set<unknown>)]),
    };
  }
  if (type === 'Object') {
    const fields: [string, Packed][] = [];
    for (const [name, field] of Object.entries(value))
      if (field !== undefined) fields.push([name, yield* packInSteps(field)]);
    return { is: 'object', fields: Object.fromEntries(fields) };
  }
  if (!(type in COLUMN_TYPES)) throw new TypeError(`a page cannot hold a ${type}`);
  yield PAUSE;
  const numbers = toNumberText(value as Float64Array);
  return numbers
    ? { is: 'column', type: type as ColumnType, numbers }
    : {
        is: 'fractions',
        type: type as ColumnType,
        numbers: Array.from(value as Float64Array, pack),
      };
}

export function pack(value: unknown): Packed {
  return finished(packInSteps(value));
}

function indicesOf(text: NumberText): Int32Array {
  return readNumberText(text, new Int32Array(text.length));
}

function setField(
  records: Record<string, unknown>[],
  name: string,
  values: readonly unknown[],
  holders?: Int32Array,
): void {
  for (let at = 0; at < values.length; at++) records[holders ? holders[at] : at][name] = values[at];
}

function emptyRecords(length: number): Record<string, unknown>[] {
  const records = new Array<Record<string, unknown>>(length);
  for (let index = 0; index < length; index++) records[index] = {};
  return records;
}

function unpackRecords(length: number, fields: readonly PackedField[]): unknown[] {
  const records = emptyRecords(length);
  for (const [name, values, holders] of fields)
    setField(records, name, unpack(values) as unknown[], holders && indicesOf(holders));
  return records;
}

function unpackLabels(labels: readonly string[], text: NumberText): string[] {
  const indices = indicesOf(text);
  const texts = new Array<string>(indices.length);
  for (let at = 0; at < indices.length; at++) texts[at] = labels[indices[at]];
  return texts;
}

export function unpack(packed: Packed): unknown {
  if (typeof packed !== 'object' || packed === null) return packed;
  if (!('is' in packed)) return packed.map(unpack);
  switch (packed.is) {
    case 'undefined':
      return undefined;
    case 'bigint':
      return BigInt(packed.text);
    case 'number':
      return Number(packed.text);
    case 'object':
      return Object.fromEntries(
        Object.entries(packed.fields).map(([name, field]) => [name, unpack(field)]),
      );
    case 'map':
      return new Map(unpack(packed.items) as [unknown, unknown][]);
    case 'set':
      return new Set(unpack(packed.items) as unknown[]);
    case 'column':
      return readNumberText(packed.numbers, new COLUMN_TYPES[packed.type](packed.numbers.length));
    case 'fractions':
      return new COLUMN_TYPES[packed.type](unpack(packed.numbers) as number[]);
    case 'numbers':
      return readNumberText(packed.numbers, new Array<number>(packed.numbers.length));
    case 'texts':
      return packed.texts;
    case 'labels':
      return unpackLabels(unpack(packed.labels) as string[], packed.indices);
    case 'records':
      return unpackRecords(packed.length, packed.fields);
  }
}
