import { LineSplitter } from './lines';

export interface FoldedLine {
  /** The frames' names joined by `;`; empty for a sample that has no stack. */
  readonly stack: string;
  readonly count: number;
  /** Whether the line is the stock parser's, by its last `;` or by an address in a name. */
  readonly stock: boolean;
}

/** Text that was pasted from a page may have a space that does not break. */
const SPACES = [' ', '\t', '\u00a0'];
const COUNT = /^\d+(?:\.\d+)?(?:e\+?\d+)?$/i;
/** How much of an input `looksLikeFolded` is given, unless the input is shorter. */
export const HEAD_LENGTH = 64 * 1024;

function splitLastWord(text: string): [rest: string, word: string] {
  const gap = Math.max(...SPACES.map((space) => text.lastIndexOf(space)));
  return [text.slice(0, Math.max(gap, 0)).trimEnd(), text.slice(gap + 1)];
}

/** Whether a line says nothing: it is blank, or a comment as inferno reads them. */
export function isFiller(line: string): boolean {
  return line.trim() === '' || (line.startsWith('# ') && !line.includes(';'));
}

/** The parts of `a;b;c 12`, if that is the line's form. */
export function parseLine(line: string): FoldedLine | undefined {
  const trimmed = line.trimEnd();
  const [indented, word] = splitLastWord(trimmed);
  const stack = indented.trimStart();
  const count = Number(word);
  if (word === trimmed || !COUNT.test(word) || count > Number.MAX_SAFE_INTEGER) return undefined;
  if (stack.endsWith(';')) return { stack: stack.slice(0, -1), count, stock: true };
  // `a;b 3 5` is a differential, and `a;b 1 234` a count in groups. Neither has a frame `b 3`.
  if (/^\d+$/.test(splitLastWord(stack)[1])) return undefined;
  return { stack, count, stock: /:0x[\da-f]+(?:;|$)/.test(stack) };
}

/** Prose may end in a number too: a stack has frames joined by `;`, or is plainly one frame. */
function isPlainlyStack({ stack, stock }: FoldedLine): boolean {
  return (
    stock ||
    /\S;\S|^[A-Za-z_][\w.$@]*(?:::\S+)?$|\S:(?:\d+\)?|0x[\da-f]+)$|^\[[a-z ]+\]/.test(stack)
  );
}

/** Whether an input that starts with these bytes is folded text: most of its lines must be. */
export function looksLikeFolded(head: Uint8Array): boolean {
  const lines: string[] = [];
  const splitter = new LineSplitter((line = '') => {
    if (!isFiller(line)) lines.push(line);
  });
  splitter.push(head);
  const wholeLines = lines.length;
  splitter.end();
  if (lines.length > wholeLines) {
    // The last line may be cut, by the end of the head or of the file.
    if (wholeLines > 0) lines.pop();
    else if (head.length >= HEAD_LENGTH) return /^[^;\p{Cc}]+;[^;\p{Cc}]+;\P{Cc}*$/u.test(lines[0]);
  }
  if (lines[0]?.includes('\0')) return false;
  const parsed = lines.map(parseLine).filter((line) => line !== undefined);
  return parsed.length * 2 >= lines.length && parsed.some(isPlainlyStack);
}
