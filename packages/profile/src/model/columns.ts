// The columns of a profile's rows. Whatever copies rows goes through these functions.
import type { Profile, RowTable } from './profile';

/** They are summed when rows are joined, as the metrics are. */
export const AMOUNT_COLUMNS = ['squaredSizes', 'squaredTicks', 'observations'] as const;

/** For how many ticks the look counts in which a typical tick was seen, from sums of `samples` and `squaredTicks`. */
export function ticksALook(samples: number, squaredTicks: number): number {
  return 1 + squaredTicks / (samples || 1);
}

export type LabelValue = string | number;

/** What tells apart the rows of one stack, by the label's name. */
export type RowLabels = Record<string, LabelValue | undefined>;

/** What a row has that lacks a label which others have, if not `''`. A state that some lack is dropped for all. */
const MISSING_LABELS = new Map<string, LabelValue | undefined>([
  ['state', undefined],
  ['callers', 'recorded'],
  ['line', 0],
]);

export function missingLabel(name: string): LabelValue | undefined {
  return MISSING_LABELS.has(name) ? MISSING_LABELS.get(name) : '';
}

const NOT_LABELS: readonly string[] = ['stack', ...AMOUNT_COLUMNS];

/** The labels that the rows have: those with a meaning of their own, and then the others by name. */
export function labelNames(rows: RowTable): string[] {
  const names = new Set([...MISSING_LABELS.keys(), ...Object.keys(rows).sort()]);
  return [...names].filter((name) => rows[name] && !NOT_LABELS.includes(name));
}

/** The labels whose values are names, by which stacks can be grouped. */
export function groupingLabels(rows: RowTable): string[] {
  return labelNames(rows).filter((name) => !MISSING_LABELS.has(name));
}

/** Whether a name from outside can be a label's, and means nothing else in a `RowTable`. */
export function isFreeLabelName(name: string): boolean {
  return !NOT_LABELS.includes(name) && !MISSING_LABELS.has(name) && !(name in {});
}

export function labelsOf(rows: RowTable, row: number, names = labelNames(rows)): RowLabels {
  const labels: RowLabels = {};
  for (const name of names) labels[name] = rows[name]?.[row];
  return labels;
}

/** Makes each column of some values anew. */
export function mapValues(
  values: Profile['values'],
  make: (column: Float64Array) => Float64Array,
): Profile['values'] {
  return Object.fromEntries(
    Object.entries(values).map(([name, column]) => [name, make(column as Float64Array)]),
  );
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
  for (const name of labelNames(rows)) {
    const column = rows[name];
    if (column) picked[name] = Array.from(indices, (row) => column[row]);
  }
  for (const name of AMOUNT_COLUMNS) if (rows[name]) picked[name] = pick(rows[name], indices);
  return picked as unknown as RowTable;
}
