// The agent writes any byte that is not plain ASCII as `%XX`.

import { printableBytes } from '@ljprof/base';

const PERCENT = 0x25;

export function unescapeBytes(text: string): Uint8Array {
  const bytes = new TextEncoder().encode(text);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const digits = bytes[at] === PERCENT ? String.fromCharCode(bytes[at + 1], bytes[at + 2]) : '';
    const isEscape = digits !== '' && /^[\dA-F]{2}$/.test(digits);
    bytes[length++] = isEscape ? parseInt(digits, 16) : bytes[at];
    if (isEscape) at += 2;
  }
  return bytes.subarray(0, length);
}

/** As one printable line. */
export function unescapeText(text: string): string {
  return printableBytes(unescapeBytes(text));
}

/** A space at the end is escaped too, since a reader trims lines. */
export function escapeBytes(bytes: Uint8Array): string {
  const escape = (byte: number): string =>
    byte < 0x20 || byte > 0x7e || byte === PERCENT
      ? `%${byte.toString(16).toUpperCase().padStart(2, '0')}`
      : String.fromCharCode(byte);
  return Array.from(bytes, escape).join('').replace(/ $/, '%20');
}
