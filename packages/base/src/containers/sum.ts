/** Unlike `reduce`, it makes no call for each value, which is slow in code that runs once. */
export function sumOf(values: ArrayLike<number>): number {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at];
  return sum;
}
