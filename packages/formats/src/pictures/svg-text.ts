import type { Measure } from '@ljprof/views';
import { escapeMarkup } from './markup';

/** All of these have the same widths, so a label can be fitted without a browser to measure it. */
export const FONT_FAMILY = 'Helvetica,Arial,"Liberation Sans",Arimo,sans-serif';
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

export function round(length: number): number {
  return Math.round(length * 10) / 10;
}

export function textAt(x: number, y: number, text: string, classes = ''): string {
  if (text === '') return '';
  const attribute = classes && ` class="${classes}"`;
  return `<text x="${round(x)}" y="${y}"${attribute}>${escapeMarkup(text)}</text>`;
}

export function chipAt(x: number, baseline: number, swatch: string): string {
  return `<rect x="${round(x)}" y="${baseline - 9}" width="10" height="10" rx="2" class="${swatch}"/>`;
}
