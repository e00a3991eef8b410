import { printableBytes } from '@ljprof/base';

/** Stands for a function or a file that the dump does not name. */
export const UNKNOWN = '[unknown]';

export interface Chunk {
  /** The chunk name less its `@` or `=`, or a short stand-in for a chunk loaded from a string. */
  readonly file: string;
  /** The text of a chunk loaded from a string. */
  readonly source?: string;
}

const AT_SIGN = 0x40;
const EQUALS_SIGN = 0x3d;
const PREVIEW_LENGTH = 24;

/** FNV-1a with a second lane, as 10 hex digits: a million chunks would share about one digest. */
function digest(bytes: Uint8Array): string {
  let first = 0x811c9dc5;
  let second = 0;
  for (const byte of bytes) {
    first = Math.imul(first ^ byte, 0x01000193);
    second = Math.imul(second ^ first, 0x85ebca6b) ^ (second >>> 15);
  }
  return ((second >>> 24) * 2 ** 32 + (first >>> 0)).toString(16).padStart(10, '0');
}

/** The start of a text, without the characters that would need an escape in some output. */
function preview(source: string): string {
  const words = source.slice(0, 256).replace(/[\s\p{C};"\\\ufffd]+/gu, ' ');
  const characters = Array.from(words.trim());
  const start = characters.slice(0, PREVIEW_LENGTH).join('');
  return characters.length > PREVIEW_LENGTH ? `${start.trimEnd()}...` : start;
}

/** `name` is `@path`, `=name`, or the whole text of a chunk that was loaded from a string. */
export function describeChunk(name: Uint8Array): Chunk {
  if (name[0] === AT_SIGN || name[0] === EQUALS_SIGN) {
    return { file: printableBytes(name.subarray(1)) };
  }
  const source = new TextDecoder().decode(name);
  return { file: `[string "${preview(source)}" ${digest(name)}]`, source };
}
