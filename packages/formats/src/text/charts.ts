const EIGHTHS_ACROSS = ' ▏▎▍▌▋▊▉█';
const EIGHTHS_UP = ' ▁▂▃▄▅▆▇█';

function eighths(glyphs: string, fill: number): string {
  return glyphs[Math.max(0, Math.min(8, Math.round(fill * 8)))];
}

/** A bar that fills `share` of `width` columns. */
export function bar(share: number, width: number): string {
  return Array.from({ length: width }, (_, column) =>
    eighths(EIGHTHS_ACROSS, share * width - column),
  ).join('');
}

/** The lines of an area chart whose top is `highest`, top line first. */
export function areaChart(values: readonly number[], highest: number, height: number): string[] {
  return Array.from({ length: height }, (_, line) =>
    values
      .map((value) => eighths(EIGHTHS_UP, (value / (highest || 1)) * height - (height - 1 - line)))
      .join(''),
  );
}

/** One line, in which even 0 has a mark. */
export function sparkline(values: readonly number[]): string {
  return areaChart(values, Math.max(...values), 1)[0].replaceAll(' ', EIGHTHS_UP[1]);
}
