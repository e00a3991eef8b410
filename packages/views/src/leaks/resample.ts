/** A series at even steps: the points of each column reduced by `pick`, or else the point before. */
export function resample(
  time: readonly number[],
  values: readonly number[],
  columns: number,
  pick: (a: number, b: number) => number,
): number[] {
  const end = time[time.length - 1];
  let point = 0;
  return Array.from({ length: columns }, (_, column) => {
    const first = point;
    while (point < time.length && time[point] * columns <= end * (column + 1)) point++;
    return point === first
      ? values[point - 1]
      : values.slice(first, point).reduce((a, b) => pick(a, b));
  });
}
