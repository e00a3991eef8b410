/** What a value counts. A pprof file may bring any other unit. */
export type Unit =
  'samples' | 'bytes' | 'blocks' | 'milliseconds' | 'nanoseconds' | 'count' | (string & {});

const MILLISECONDS = new Map([
  ['nanoseconds', 1e-6],
  ['microseconds', 1e-3],
  ['milliseconds', 1],
  ['seconds', 1000],
]);

/** How many milliseconds a unit is, if it is one of time. */
export function millisecondsIn(unit: Unit): number | undefined {
  return MILLISECONDS.get(unit);
}

const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];

/** `12,345`. Intl would do it, but takes longer to load than a small dump takes to read. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `980 B`, `1.21 KiB`, `46.1 MiB`. */
export function formatBytes(bytes: number): string {
  let magnitude = 0;
  let size = Math.abs(bytes);
  for (; size >= 1023.5 && magnitude < BYTE_UNITS.length - 1; magnitude++) size /= 1024;
  const digits = magnitude === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return `${bytes < 0 ? '-' : ''}${size.toFixed(digits)} ${BYTE_UNITS[magnitude]}`;
}

/** `1 sample`, `2 samples`. */
export function formatPlural(count: number, singular: string): string {
  return `${formatCount(count)} ${singular}${count === 1 ? '' : 's'}`;
}

/** `4 ms`, `1.65 s`, `1,204 s`. */
export function formatTime(milliseconds: number): string {
  if (milliseconds < 999.5) return `${Number(milliseconds.toPrecision(3))} ms`;
  const seconds = milliseconds / 1000;
  return `${seconds < 99.95 ? seconds.toPrecision(3) : formatCount(seconds)} s`;
}

/** A value in a column whose heading gives the unit. */
export function formatValue(value: number, unit: Unit): string {
  const scale = millisecondsIn(unit);
  if (scale) return formatTime(value * scale);
  return unit === 'bytes' ? formatBytes(value) : formatCount(value);
}

/** A value with its unit: `165 samples`, `46.1 MiB`. */
export function formatAmount(value: number, unit: Unit): string {
  if (unit === 'bytes' || unit === 'count' || millisecondsIn(unit)) return formatValue(value, unit);
  return `${formatCount(value)} ${value === 1 ? unit.replace(/s$/, '') : unit}`;
}

/** `6.7%`; a share of nothing is `0.0%`. */
export function formatShare(value: number, whole: number): string {
  return `${(whole > 0 ? (100 * value) / whole : 0).toFixed(1)}%`;
}
