type Column = Uint8Array | Int32Array | Float64Array;

/** The same column if it has room for `length` values, and otherwise a longer copy. */
export function withRoom<T extends Column>(column: T, length: number): T {
  if (length <= column.length) return column;
  const Type = column.constructor as new (length: number) => T;
  const longer = new Type(Math.max(length, column.length * 2));
  longer.set(column);
  return longer;
}
