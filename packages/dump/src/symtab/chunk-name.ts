import { blankLuaStart, printableBytes } from '@ljprof/base';

/** Stands for a function or a file that the dump does not name. */
export const UNKNOWN = '[unknown]';

export interface Chunk {
  /** The chunk name less its `@` or `=`, or a short stand-in for a chunk loaded from a string. */
  readonly file: string;
  /** The text of a chunk loaded from a string, as it was recorded. */
  readonly source?: string;
}

const AT_SIGN = 0x40;
const EQUALS_SIGN = 0x3d;
const PREVIEW_LENGTH = 24;
/** How much of a text is looked at for its preview: what is nearly always enough, and the most. */
const USUAL_REACH = 28;
const LONGEST_REACH = 256;

const FIRST_CHARACTERS = new RegExp(`^.{0,${PREVIEW_LENGTH}}`, 'su');
/** It cannot be a chunk's text: it is a name that lacks its `=`, as those of the builtins in Lua do. */
const ONE_WORD = /^[\w.]+$/;
const utf8 = new TextDecoder();
const encoder = new TextEncoder();
const scratch = new Uint8Array(16 * 1024);

const fiveDigits = (bits: number): string => (0x100000 | bits).toString(16).slice(1);

/** FNV-1a with a second lane, as 10 hex digits: a million chunks would share about one digest. */
function digest(pieces: Iterable<Uint8Array>): string {
  let first = 0x811c9dc5 | 0;
  let second = 0;
  for (const bytes of pieces) {
    for (let at = 0; at < bytes.length; at++) {
      first = Math.imul(first ^ bytes[at], 0x01000193);
      second = Math.imul(second ^ first, 0x85ebca6b) ^ (second >>> 15);
    }
  }
  return fiveDigits(((second >>> 24) << 12) | (first >>> 20)) + fiveDigits(first & 0xfffff);
}

/** The start of a text, without the characters that would need an escape in some output. */
function preview(source: string, reach = USUAL_REACH): string {
  const words = source
    .slice(0, reach)
    .replace(/[\s\p{C};"\\\ufffd]+/gu, ' ')
    .trim();
  const [start] = FIRST_CHARACTERS.exec(words) as RegExpExecArray;
  if (start.length < words.length) return `${start.trimEnd()}...`;
  return reach < Math.min(source.length, LONGEST_REACH) ? preview(source, LONGEST_REACH) : start;
}

const isText = (name: Uint8Array): boolean => name[0] !== AT_SIGN && name[0] !== EQUALS_SIGN;

/** A text's UTF-8, in pieces that share one buffer. A new buffer for each text would cost more than its digest. */
function* encoded(text: string): Iterable<Uint8Array> {
  for (let at = 0; at < text.length;) {
    const { read, written } = encoder.encodeInto(text.slice(at), scratch);
    at += read;
    yield scratch.subarray(0, written);
  }
}

/** The text as `blankLuaStart` gives it, and its digest. Bytes that need no blanking count as they are, even if they are not UTF-8. */
function blanked(name: Uint8Array, source: string): { text: string; isWhole: boolean; id: string } {
  const { text, isWhole } = blankLuaStart(source);
  return { text, isWhole, id: digest(text === source ? [name] : encoded(text)) };
}

const withoutText = (id: string): string => `[string ${id}]`;

/**
 * `name` is `@path`, `=name`, or the whole text of a chunk that was loaded from a string. A text is
 * called by what is left of it when it is blanked, so its strings and comments make no difference.
 */
export function describeChunk(name: Uint8Array): Chunk {
  if (!isText(name)) return { file: printableBytes(name.subarray(1)) };
  const source = utf8.decode(name);
  const { text, isWhole, id } = blanked(name, source);
  if (!isWhole) return { file: withoutText(id), source };
  // A join gives one flat string, where a template would keep all its pieces.
  return { file: ['[string "', preview(text), '" ', id, ']'].join(''), source };
}

/**
 * A chunk name that can go into a file, and that `describeChunk` calls the same. Without `keepsText`,
 * or where the text is not Lua, only its digest is left. The agent's `blank.chunk_name` does the same.
 */
export function blankChunkName(name: Uint8Array, keepsText = true): Uint8Array {
  if (!isText(name)) return name;
  const source = utf8.decode(name);
  const { text, isWhole, id } = blanked(name, source);
  if (isWhole && (keepsText || ONE_WORD.test(source)))
    return text === source ? name : encoder.encode(text);
  return encoder.encode(`=${withoutText(id)}`);
}
