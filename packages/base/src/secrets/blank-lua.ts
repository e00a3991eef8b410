// The agent's blank.lua does the same on a server, and must give the same text.

const BLANK = '...';
/** A join frees its pieces. Added one by one, those of a text of 16 MiB would take 50 MB. */
const PIECES_IN_A_JOIN = 1024;
/** What starts a comment or a string, or else has no place in Lua code. */
// eslint-disable-next-line no-control-regex
const SPECIAL = /--|["']|\[=*\[|[\0-\x08\x0e-\x1f\x7f$@\\`]/g;
const LONG_BRACKET = /\[(=*)\[/y;
const QUOTE_OR_ESCAPE = /["'\\\n]/g;
const SPACES = /[ \t\n\v\f]*/y;
const MODULE_NAME = /^[\w./-]+$/;
const CALL_OF_REQUIRE =
  /(?<![\w\x80-\uffff])require(?<![.:][ \t\n]*require)[ \t\n]*(?:\([ \t\n]*)?$/;

/** Without a byte order mark, and with `\n` for each of the line ends that Lua counts. */
export function withPlainLineEnds(text: string): string {
  const unmarked = text.replace(/^\ufeff/, '');
  return text.includes('\r') ? unmarked.replace(/\r\n?|\n\r/g, '\n') : unmarked;
}

interface Literal {
  readonly content: string;
  readonly end: number;
}

function longBracketAt(text: string, start: number): Literal | 'unfinished' | undefined {
  LONG_BRACKET.lastIndex = start;
  const [opening, level] = LONG_BRACKET.exec(text) ?? [];
  if (opening === undefined) return undefined;
  const close = text.indexOf(`]${level}]`, start + opening.length);
  if (close < 0) return 'unfinished';
  return { content: text.slice(start + opening.length, close), end: close + opening.length };
}

function quotedAt(text: string, start: number): Literal | 'unfinished' {
  for (let at = start + 1; ;) {
    QUOTE_OR_ESCAPE.lastIndex = at;
    if (!QUOTE_OR_ESCAPE.test(text)) return 'unfinished';
    at = QUOTE_OR_ESCAPE.lastIndex;
    const found = text[at - 1];
    if (found === '\n') return 'unfinished';
    if (found === text[start]) return { content: text.slice(start + 1, at - 1), end: at };
    if (found !== '\\' || text[at++] !== 'z') continue;
    SPACES.lastIndex = at;
    SPACES.test(text);
    at = SPACES.lastIndex;
  }
}

function lineEnd(text: string, start: number): number {
  const end = text.indexOf('\n', start);
  return end < 0 ? text.length : end;
}

const lineBreaksOf = (text: string): string => text.replace(/[^\n]+/g, '');

function withoutTrailingSpace(code: string): string {
  let end = code.length;
  while (code[end - 1] === ' ' || code[end - 1] === '\t') end--;
  return code.slice(0, end);
}

function blankString(content: string, isLong: boolean, codeBefore: string): string {
  if (CALL_OF_REQUIRE.test(codeBefore) && MODULE_NAME.test(content)) return `'${content}'`;
  if (!content.includes('\n')) return `'${BLANK}'`;
  const breaks = lineBreaksOf(content);
  return isLong ? `[[${BLANK}${breaks}]]` : `'${BLANK}${breaks.replaceAll('\n', '\\\n')}'`;
}

/** As `blankLua`, up to where the text stops being Lua, if it does. */
export function blankLuaStart(original: string): { text: string; isWhole: boolean } {
  const source = withPlainLineEnds(original);
  let text = '';
  const pieces: string[] = [];
  for (let at = source.startsWith('#') ? lineEnd(source, 0) : 0; ;) {
    if (pieces.length === PIECES_IN_A_JOIN) text += pieces.splice(0).join('');
    SPECIAL.lastIndex = at;
    const match = SPECIAL.exec(source);
    if (!match) return { text: text + pieces.join('') + source.slice(at), isWhole: true };
    const { 0: token, index: start } = match;
    const code = source.slice(at, start);
    const span =
      token === '"' || token === "'"
        ? quotedAt(source, start)
        : longBracketAt(source, token === '--' ? start + 2 : start);
    if (token === '--' && span !== 'unfinished') {
      const breaks = span ? lineBreaksOf(span.content) : '';
      pieces.push(span && !breaks ? `${code} ` : withoutTrailingSpace(code) + breaks);
      at = span ? span.end : lineEnd(source, start);
    } else if (typeof span === 'object') {
      pieces.push(code + blankString(span.content, token[0] === '[', code));
      at = span.end;
    } else {
      return { text: text + pieces.join('') + code, isWhole: false };
    }
  }
}

/**
 * Lua with its comments and its `#!` line taken out, and `'...'` for each string but the module that
 * `require` is given. All code stays on its line. Text that cannot be split into tokens gives undefined.
 */
export function blankLua(source: string): string | undefined {
  const { text, isWhole } = blankLuaStart(source);
  return isWhole ? text : undefined;
}
