// The one list of a profile's optional columns. Whatever copies rows goes by it.
import type { Profile, RowTable } from './profile';

/** They are summed when rows are joined, as the metrics are. */
export const AMOUNT_COLUMNS = ['squaredSizes'] as const;

export type AmountColumn = (typeof AMOUNT_COLUMNS)[number];
export type LabelColumn = Exclude<keyof RowTable, 'stack' | AmountColumn>;

/** What tells apart the rows of one stack. */
export type RowLabels = { -readonly [Name in LabelColumn]?: NonNullable<RowTable[Name]>[number] };

/** What a row has that lacks a label which others have. With none, the column is dropped for all. */
export const MISSING_LABELS: { readonly [Name in LabelColumn]: RowLabels[Name] } = {
  state: undefined,
  callers: 'recorded',
  line: 0,
  fiber: '',
  request: '',
  instance: '',
};

export const LABEL_COLUMNS = Object.keys(MISSING_LABELS) as readonly LabelColumn[];

export function labelsOf(rows: RowTable, row: number): RowLabels {
  const labels: Record<string, unknown> = {};
  for (const name of LABEL_COLUMNS) labels[name] = rows[name]?.[row];
  return labels;
}

/** Makes each column of some values anew. */
export function mapValues(
  values: Profile['values'],
  make: (column: Float64Array) => Float64Array,
): Profile['values'] {
  return Object.fromEntries(Object.entries(values).map(([name, column]) => [name, make(column)]));
}

/** The cells at some indices. */
export function pick<Column extends Int32Array | Float64Array>(
  column: Column,
  indices: Int32Array,
): Column {
  const picked = new (column.constructor as new (length: number) => Column)(indices.length);
  for (let at = 0; at < indices.length; at++) picked[at] = column[indices[at]];
  return picked;
}

/** Some of the rows, with all their columns. */
export function pickRows(rows: RowTable, indices: Int32Array): RowTable {
  const picked: Record<string, unknown> = { stack: pick(rows.stack, indices) };
  for (const name of LABEL_COLUMNS) {
    const column = rows[name];
    if (column) picked[name] = Array.from(indices, (row) => column[row]);
  }
  for (const name of AMOUNT_COLUMNS) if (rows[name]) picked[name] = pick(rows[name], indices);
  return picked as unknown as RowTable;
}
