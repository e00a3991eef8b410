// Empties the statements and fields that hold no touched line. What is left round a touched function
// is what names it: the heads of the functions, calls and tables that it is in, and their ends.
// Lines stay whole or go whole. The agent's excerpt.lua does the same, and must give the same text.

/** The lines from `first` to `last`, counted from 1. */
export interface LineRange {
  readonly first: number;
  readonly last: number;
}

/** Stands for a list's item that is left out, so that the later ones keep their numbers. */
const LEFT_OUT_ITEM = '_,';

/** Only a `block` or a `table` has parts that can be left out. A head lasts until its block starts. */
type SyntaxKind = 'block' | 'table' | 'brackets' | 'function head' | 'loop head' | 'condition';

interface Construct {
  readonly kind: SyntaxKind;
  /** The line where its current part starts, once one has started a line. */
  partStart?: number;
  /** The fields of that part that have no key. */
  items: number;
  /** Whether that part has a label, which a kept `goto` may need. */
  hasLabel: boolean;
  /** The parts left out that had items. */
  readonly leftOut: { line: number; items: number }[];
}

const STRING = /'[\w./-]+'/g;
const TOKEN = /[\w\x80-\uffff]+|[=~<>]+|::|[()[\]{},;]/g;
const FIRST_WORD = /^[\w\x80-\uffff]+/;
const LAST_WORD = /(?<![\w\x80-\uffff])[\w\x80-\uffff]+$/;
const ENDS_STATEMENT = /(?:[)\]}';]|\.\.\.|::[ \t]*\w+[ \t]*::)$/;
const STARTS_WITH_LABEL = /^::[ \t]*\w+[ \t]*::/;
const ENDS_BLOCK = new Set(['end', 'else', 'elseif', 'until']);
const GOES_ON = new Set(['and', 'or']);
const NEEDS_MORE = new Set(['and', 'or', 'not', 'local', 'return', 'goto', 'until']);
const OPENS: ReadonlyMap<string, SyntaxKind> = new Map([
  ['(', 'brackets'],
  ['[', 'brackets'],
  ['{', 'table'],
  ['function', 'function head'],
  ['for', 'loop head'],
  ['while', 'loop head'],
  ['if', 'condition'],
  ['elseif', 'condition'],
  ['then', 'block'],
  ['else', 'block'],
  ['do', 'block'],
  ['repeat', 'block'],
]);
const CLOSES = new Set([')', ']', '}', 'then', ...ENDS_BLOCK]);

/** Whether one part of a construct ends with the code of one line, and another starts with the next. */
function isBetweenParts(kind: SyntaxKind, before: string, after: string): boolean {
  if (kind === 'table') return /[{,;]$/.test(before) || after.startsWith('}');
  if (kind !== 'block') return false;
  const [next] = FIRST_WORD.exec(after) ?? [];
  if (next !== undefined && ENDS_BLOCK.has(next)) return true;
  if (next === undefined ? !STARTS_WITH_LABEL.test(after) : GOES_ON.has(next)) return false;
  const [last] = LAST_WORD.exec(before) ?? [];
  return last === undefined ? ENDS_STATEMENT.test(before) : !NEEDS_MORE.has(last);
}

class Pruner {
  private readonly open: Construct[] = [];
  /** For each line, the last touched line up to it, or 0. */
  private readonly lastTouched: Int32Array;

  constructor(
    private readonly lines: string[],
    touched: Iterable<LineRange>,
  ) {
    const isTouched = new Uint8Array(lines.length + 1);
    for (const { first, last } of touched) isTouched.fill(1, first, last + 1);
    let latest = 0;
    this.lastTouched = Int32Array.from(isTouched, (is, line) => (latest = is ? line : latest));
    this.push('block');
    this.top.partStart = 1;
  }

  private get top(): Construct {
    return this.open[this.open.length - 1];
  }

  prune(): void {
    let before = '';
    for (let line = 1; line <= this.lines.length; line++) {
      const code = this.lines[line - 1].trim();
      if (code === '') continue;
      if (isBetweenParts(this.top.kind, before, code)) this.endPart(line);
      for (const token of code.replace(STRING, ' ').match(TOKEN) ?? []) this.take(token, line);
      before = code;
    }
    this.endPart(this.lines.length + 1);
  }

  private push(kind: SyntaxKind): void {
    this.open.push({ kind, items: 0, hasLabel: false, leftOut: [] });
  }

  private pop(line: number): void {
    if (this.open.length === 1) return;
    for (const part of (this.open.pop() as Construct).leftOut) {
      if (this.lastTouched[line] > part.line)
        this.lines[part.line - 1] = LEFT_OUT_ITEM.repeat(part.items);
    }
  }

  private take(token: string, line: number): void {
    const { top } = this;
    if (token === ',' || token === ';') top.items++;
    else if (token === '=') top.items--;
    else if (token === '::') top.hasLabel = true;
    else if (CLOSES.has(token) || (token === 'do' && top.kind === 'loop head')) this.pop(line);
    if (token === ')' && this.top.kind === 'function head') {
      this.pop(line);
      this.push('block');
    }
    const opened = OPENS.get(token);
    if (opened) this.push(opened);
  }

  private endPart(nextLine: number): void {
    const { top } = this;
    const { partStart: line, items } = top;
    if (line !== undefined && !top.hasLabel && this.lastTouched[nextLine - 1] < line) {
      this.lines.fill('', line - 1, nextLine - 1);
      if (top.kind === 'table' && items > 0) top.leftOut.push({ line, items });
    }
    top.partStart = nextLine;
    top.items = 0;
    top.hasLabel = false;
  }
}

/** Of blanked Lua that parses, the touched lines and what it takes to parse and name them. The other lines become empty. */
export function excerpt(blanked: string, touched: Iterable<LineRange>): string {
  const lines = blanked.split('\n');
  new Pruner(lines, touched).prune();
  return lines.join('\n');
}

/** Whether `part` may have been made from `whole`. Both are blanked. */
export function isExcerptOf(part: string, whole: string): boolean {
  const wholeLines = whole.split('\n');
  return part
    .split('\n')
    .every((line, at) => line === wholeLines[at] || line.replaceAll(LEFT_OUT_ITEM, '') === '');
}
