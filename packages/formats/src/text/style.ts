type Paint = (text: string) => string;

/** How text looks where it is going: a terminal has colours and a width, and a file has neither. */
export interface TextStyle {
  readonly bold: Paint;
  readonly dim: Paint;
  readonly red: Paint;
  readonly green: Paint;
  readonly yellow: Paint;
  readonly cyan: Paint;
  /** In columns; `Infinity` if no line needs to be cut. */
  readonly width: number;
}

export function textStyle(hasColours: boolean, width = Infinity): TextStyle {
  const paint =
    (on: number, off: number): Paint =>
    (text) =>
      hasColours && text !== '' ? `\x1b[${on}m${text}\x1b[${off}m` : text;
  return {
    bold: paint(1, 22),
    dim: paint(2, 22),
    red: paint(31, 39),
    green: paint(32, 39),
    yellow: paint(33, 39),
    cyan: paint(36, 39),
    width,
  };
}

const PROSE_WIDTH = 88;

/** Breaks prose into lines, each with a line break. */
export function paragraph(text: string, style: TextStyle, paint: Paint = (line) => line): string {
  const width = Math.min(style.width, PROSE_WIDTH);
  const lines = [''];
  for (const word of text.split(' ')) {
    const line = lines[lines.length - 1];
    if (line !== '' && line.length + 1 + word.length > width) lines.push(word);
    else lines[lines.length - 1] = line === '' ? word : `${line} ${word}`;
  }
  return lines.map((line) => `${paint(line)}\n`).join('');
}
