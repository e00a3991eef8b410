// A file's text in `Profile.sources` may be whole, or an excerpt: only some functions, on their own
// lines, with literals and comments blanked. So texts are compared by their code alone, and a line
// with no code says nothing.
import { compareText } from './functions';

const COMMENT_OR_STRING =
  /^#[^\n]*|(?:--)?\[(=*)\[[^]*?(?:\]\1\]|$)|--[^\n]*|"(?:\\z\s*|\\[^]|[^"\\\n])*"?|'(?:\\z\s*|\\[^]|[^'\\\n])*'?/g;

/** An excerpt has `_,` for each item of a list that it leaves out. */
const LEFT_OUT_ITEMS = /^(?:_,)+$/gm;

const lineBreaksIn = (text: string): string => text.replace(/[^\n]+/g, '');

/** The code of each line, by the line's number: without comments, string literals and layout. */
export function codeOf(text: string): string[] {
  return `\n${text.replace(COMMENT_OR_STRING, lineBreaksIn)}`
    .replace(/[^\S\n]+/g, ' ')
    .replace(/(?<!\w) | (?!\w)/g, '')
    .replace(LEFT_OUT_ITEMS, '')
    .split('\n');
}

/** Whether two stretches of code are equal on every line that both have. */
export function agree(a: readonly string[], b: readonly string[]): boolean {
  return a.every((line, at) => !line || !b[at] || line === b[at]);
}

/** Lines that can be mixed with another text's, since no comment or literal runs from one to the next. */
function separateLines(text: string): string[] {
  return text
    .replace(COMMENT_OR_STRING, (token) => {
      if (!token.includes('\n')) return token;
      return (token.startsWith('--') ? '' : '""') + lineBreaksIn(token);
    })
    .split('\n');
}

/** One version of a file, and the texts that are of it. */
export interface FileVersion {
  /** It has the code of all the parts. */
  readonly text: string;
  readonly parts: readonly string[];
}

function unite(parts: readonly { text: string; code: string[] }[], code: string[]): string {
  const longestFirst = parts.toSorted(
    (a, b) => b.text.length - a.text.length || compareText(a.text, b.text),
  );
  const whole = longestFirst.find((part) => code.every((line, at) => !line || part.code[at]));
  if (whole) return whole.text;
  const lines: string[] = [];
  for (const part of longestFirst) {
    separateLines(part.text).forEach((line, at) => {
      if (part.code[at + 1] || !code[at + 1]) lines[at] ||= line;
    });
  }
  return lines.join('\n');
}

/** Puts each text of a file with the first version that it agrees with. Versions keep the texts' order. */
export function sortIntoVersions(texts: readonly string[]): FileVersion[] {
  if (texts.length === 1) return [{ text: texts[0], parts: texts }];
  const versions: { code: string[]; parts: { text: string; code: string[] }[] }[] = [];
  for (const text of new Set(texts)) {
    const code = codeOf(text);
    let version = versions.find((known) => agree(code, known.code));
    if (!version) versions.push((version = { code: [], parts: [] }));
    version.parts.push({ text, code });
    for (let at = 0; at < code.length; at++) version.code[at] ||= code[at];
  }
  return versions.map(({ code, parts }) => ({
    text: unite(parts, code),
    parts: parts.map(({ text }) => text),
  }));
}

/** `app.lua`, `app.lua#2`, and so on, for the versions of a file in one profile. */
export function versionName(file: string, index: number): string {
  return index === 0 ? file : `${file}#${index + 1}`;
}

export function withoutVersion(file: string): string {
  return file.replace(/#\d+$/, '');
}
