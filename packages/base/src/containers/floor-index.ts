/** The last index from `low` up to `high` whose key is at most `key`, or `low - 1`. */
export function floorIndex(
  sorted: ArrayLike<number>,
  key: number,
  low = 0,
  high = sorted.length,
): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= key) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
