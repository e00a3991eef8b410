import type { TextStyle } from './style';

export interface Column<Row> {
  readonly heading: string;
  readonly cell: (row: Row) => string;
  /** Numbers are right-aligned, which is the default for every column but the last. */
  readonly align?: 'left' | 'right';
  /** Colours a cell, after it has been padded. */
  readonly paint?: (text: string, row: Row) => string;
}

const GAP = '  ';
const NARROWEST_NAME = 24;

/** Cuts the middle, as the end of a name holds its line; and never cuts inside a character. */
function shorten(text: string, width: number): string {
  const characters = Array.from(text);
  if (characters.length <= width) return text;
  const head = Math.floor((width - 1) / 2);
  return `${characters.slice(0, head).join('')}…${characters.slice(head + 1 - width).join('')}`;
}

/**
 * An indented table, each line with its line break. The last column is for names: it is not
 * padded, and is shortened to fit a terminal. Cells must be printable.
 */
export function table<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  style: TextStyle,
): string {
  const cells = [
    columns.map(({ heading }) => heading),
    ...rows.map((row) => columns.map(({ cell }) => cell(row))),
  ];
  const last = columns.length - 1;
  const widths = columns
    .slice(0, last)
    .map((_, column) => cells.reduce((most, line) => Math.max(most, line[column].length), 0));
  const used = widths.reduce((sum, width) => sum + width + GAP.length, GAP.length);
  const room = Math.max(NARROWEST_NAME, style.width - used);

  const lines = cells.map((line, index) => {
    const texts = line.map((text, column) => {
      const { align, paint } = columns[column];
      const fitted =
        column === last
          ? shorten(text, room)
          : align === 'left'
            ? text.padEnd(widths[column])
            : text.padStart(widths[column]);
      return index > 0 && paint ? paint(fitted, rows[index - 1]) : fitted;
    });
    const text = (GAP + texts.join(GAP)).trimEnd();
    return index === 0 ? style.dim(text) : text;
  });
  const hasHeadings = columns.some(({ heading }) => heading !== '');
  return lines
    .slice(hasHeadings ? 0 : 1)
    .map((line) => `${line}\n`)
    .join('');
}
