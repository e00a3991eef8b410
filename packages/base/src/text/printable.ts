// Names come from users' programs, in no promised encoding. They become text here, once, in a form
// that is safe to print and that keeps different names different.

const strictUtf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const utf8 = new TextEncoder();

/** Controls, line breaks, marks that reorder text, what XML forbids, and a `\` that looks like an escape. */
const UNPRINTABLE =
  /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufeff\ufffe\uffff]|\\(?=x[0-9A-F]{2})/gu;
const ESCAPE = /\\x([0-9A-F]{2})/;

function escapeByte(byte: number): string {
  return `\\x${byte.toString(16).toUpperCase().padStart(2, '0')}`;
}

function escapeCharacter(character: string): string {
  return Array.from(utf8.encode(character), escapeByte).join('');
}

/** Raw text, such as a title or a file name, as one printable line. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, escapeCharacter);
}

/** Like `printable`, for text that may already hold escapes, which stay as they are. */
export function ensurePrintable(text: string): string {
  return text.replace(UNPRINTABLE, (found) => (found === '\\' ? found : escapeCharacter(found)));
}

function decodeIfValid(bytes: Uint8Array): string | undefined {
  try {
    return strictUtf8.decode(bytes);
  } catch {
    return undefined;
  }
}

/** The length of the UTF-8 sequence at `start`, or 0 if it is not valid. */
function sequenceLength(bytes: Uint8Array, start: number): number {
  const lead = bytes[start];
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  // These leads narrow their second byte, to rule out overlong forms, surrogates and excess.
  let lowest = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  let highest = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  for (let at = start + 1; at < start + length; at++) {
    if (!(bytes[at] >= lowest && bytes[at] <= highest)) return 0;
    lowest = 0x80;
    highest = 0xbf;
  }
  return length;
}

/** Bytes as one printable line: valid UTF-8 stays, and all else is written `\xNN`. */
export function printableBytes(bytes: Uint8Array): string {
  const whole = decodeIfValid(bytes);
  if (whole !== undefined) return printable(whole);
  let text = '';
  let runStart = 0;
  for (let at = 0; at < bytes.length;) {
    const length = sequenceLength(bytes, at);
    if (length > 0) {
      at += length;
      continue;
    }
    if (at > runStart) text += printable(strictUtf8.decode(bytes.subarray(runStart, at)));
    text += escapeByte(bytes[at]);
    runStart = ++at;
  }
  return text + printable(strictUtf8.decode(bytes.subarray(runStart)));
}

/** The inverse of `printableBytes`. */
export function originalBytes(text: string): Uint8Array {
  // Splitting on a pattern with one group leaves the escaped digits at the odd indices.
  const parts = text.split(ESCAPE);
  return Uint8Array.from(
    parts.flatMap((part, index) => (index % 2 === 1 ? parseInt(part, 16) : [...utf8.encode(part)])),
  );
}
