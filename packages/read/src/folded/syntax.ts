import { LineSplitter } from './lines';

export interface FoldedLine {
  /** The frames' names joined by `;`; empty for a sample that has no stack. */
  readonly stack: string;
  readonly count: number;
  /** Whether the line is the stock parser's, by its last `;` or by an address in a name. */
  readonly stock: boolean;
}

const COUNT = /^(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
/** So many of an input's first bytes tell whether it is folded text. */
export const HEAD_LENGTH = 64 * 1024;

function splitLastWord(text: string): [rest: string, word: string] {
  const gap = Math.max(text.lastIndexOf(' '), text.lastIndexOf('\t'));
  return [text.slice(0, Math.max(gap, 0)).trimEnd(), text.slice(gap + 1)];
}

/** Whether a line says nothing: it is blank, or a comment as inferno reads them. */
export function isFiller(line: string): boolean {
  return line.trim() === '' || (line.startsWith('# ') && !line.includes(';'));
}

/** Why a line is not read. */
const NOT_FOLDED = 'is not a stack and a count, such as "main;work 12"';
export const TOO_LARGE = 'has a count past 2^53, which is more than can be added exactly';

/** The parts of `a;b;c 12`, or else why that is not the line's form. */
export function parseLine(line: string): FoldedLine | string {
  const trimmed = line.trimEnd();
  const [indented, word] = splitLastWord(trimmed);
  const stack = indented.trimStart();
  const count = Number(word);
  if (word === trimmed || !COUNT.test(word)) return NOT_FOLDED;
  if (count > Number.MAX_SAFE_INTEGER) return TOO_LARGE;
  if (stack.endsWith(';')) return { stack: stack.slice(0, -1), count, stock: true };
  return { stack, count, stock: /:0x[\da-f]+(?:;|$)/.test(stack) };
}

/** The lines of an input's head. The last is left out if it may be cut, unless it is the only one. */
export function firstLines(head: Uint8Array): string[] {
  const lines: string[] = [];
  const splitter = new LineSplitter((line = '') => {
    if (!isFiller(line)) lines.push(line);
  });
  splitter.push(head);
  if (lines.length === 0) splitter.end();
  return lines;
}

/** Prose may end in a number too. A stack has a `;`, or is a symbol, a place or a name in brackets. */
const PLAIN_STACK =
  /\S;\S|;$|^[A-Za-z_][\w.$@-]*(?:::\S+| \d+)?$|\S:(?:\d+\)?|0x[\da-f]+)$|^\[[a-z ]+\]/;

/** Whether at least half of an input's first lines end in a count, and one is plainly a stack. */
export function looksLikeFolded(lines: readonly string[]): boolean {
  if (lines[0]?.includes('\0')) return false;
  // One deep stack may fill the whole head.
  if (lines[0]?.length > HEAD_LENGTH / 4 && /^[^;\p{Cc}]+;[^;\p{Cc}]+;/u.test(lines[0]))
    return true;
  const counted = lines.filter((line) => parseLine(line) !== NOT_FOLDED);
  const isPlain = (line: string): boolean => PLAIN_STACK.test(splitLastWord(line.trim())[0]);
  return counted.length * 2 >= lines.length && counted.some(isPlain);
}

/** What other text an input is, if it is of a kind that people take for folded stacks. */
export function describeLookalike(lines: readonly string[]): string | undefined {
  if (/^(?:ALLOCATIONS|HEAP SUMMARY:)\s*$/.test(lines[0] ?? ''))
    return "this is the stock memprof parser's text, which has lost most of what the dump held; give the dump itself";
  const hasTwoCounts = (line: string): boolean => /\S\s\d+\s+\d+\s*$/.test(line.slice(-80));
  if (lines.some((line) => line.includes(';')) && lines.every(hasTwoCounts))
    return 'each line has two counts, as difffolded.pl writes them; give its two inputs to `ljprof diff`';
  return undefined;
}
