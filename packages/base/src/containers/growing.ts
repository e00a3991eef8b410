type NumberArray = Uint8Array | Int32Array | Float64Array;

/** Room that is not written costs nothing, and each outgrown copy does. So a small column grows faster. */
const SMALL_BYTES = 1 << 19;

/** The same column if it has room for `length` values, and otherwise a longer copy. */
export function withRoom<T extends NumberArray>(column: T, length: number): T {
  if (length <= column.length) return column;
  const Type = column.constructor as new (length: number) => T;
  const growth = column.byteLength <= SMALL_BYTES ? 8 : 2;
  const longer = new Type(Math.max(length, column.length * growth));
  longer.set(column);
  return longer;
}
