import { fitText, type Measure } from '@ljprof/views';

/** All of these have the same widths, so a label can be fitted without a browser to measure it. */
export const FONT_FAMILY = "Helvetica,Arial,'Liberation Sans',Arimo,sans-serif";
export const FONT_SIZE = 12;

/** Upper bounds, in ems. */
const WIDTH_CLASSES: readonly (readonly [RegExp, number])[] = [
  [/[ijl'|]/, 0.23],
  [/[ftI .,:;!/\\[\]]/, 0.28],
  [/[r()\-{}`]/, 0.34],
  [/[cksvxyzJ"*^]/, 0.5],
  [/[mwM%]/, 0.85],
  [/[W@]/, 1],
  [/[A-Z&]/, 0.74],
  [/[<>=+~]/, 0.59],
];
const ASCII_WIDTHS = Array.from(
  { length: 128 },
  (_, code) =>
    WIDTH_CLASSES.find(([members]) => members.test(String.fromCharCode(code)))?.[1] ?? 0.56,
);
/** Where the alphabets end, and the wider signs and ideographs begin. */
const FIRST_WIDE = 0x1100;

export const measureText: Measure = (text) => {
  let ems = 0;
  for (const character of text) {
    const code = character.charCodeAt(0);
    ems += ASCII_WIDTHS[code] ?? (code < FIRST_WIDE ? 0.7 : character.length > 1 ? 1.25 : 1);
  }
  return ems * FONT_SIZE;
};

/** How much wider than a label's the text is in bold. */
export const BOLD_SCALE = 1.08;

/** Breaks at spaces. A word that is too long is cut, and so is the last line that is allowed. */
export function wrapText(text: string, room: number, mostLines: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const joined = `${lines.at(-1)} ${word}`;
    const staysOnLine =
      lines.length === mostLines || (lines.length > 0 && measureText(joined) <= room);
    if (staysOnLine) lines[lines.length - 1] = joined;
    else lines.push(word);
  }
  return lines.map((line) => fitText(line, room, measureText));
}
