import { blankLuaStart, withPlainLineEnds } from '@ljprof/base';
import type { Frame } from '@ljprof/profile';
import { findLuaFunctions, type LuaFunction } from './lua-functions';

export interface FunctionPlace {
  readonly name: string;
  /** Where LuaJIT records it; 0 for the main chunk. */
  readonly firstLine: number;
  readonly lastLine: number;
}

const MAX_ALTERNATIVES = 3;

/** The text of a chunk, and where its functions are. */
export class LuaSource {
  /** With `\n` for each of the line ends that Lua counts. */
  readonly text: string;
  /** As `blankLua` gives it, if it parses. Names come from this, so that none holds a string. */
  readonly blanked?: string;
  /** For each line, from 0, whether it holds more than space and comments. */
  private readonly hasCode: Uint8Array;
  private readonly byLine = new Map<number, LuaFunction[]>();
  private readonly syntaxFault?: string;
  private holders?: Int32Array;

  constructor(text: string) {
    this.text = withPlainLineEnds(text);
    const { text: blanked, isWhole } = blankLuaStart(text);
    const lines = blanked.split('\n');
    const badLine = lines.length;
    if (this.text.endsWith('\n')) lines.pop();
    this.hasCode = Uint8Array.from(lines, (line) => Number(line.trim() !== ''));
    const functions = isWhole ? findLuaFunctions(blanked) : { badLine };
    if ('badLine' in functions) {
      const where = functions.badLine > 0 ? ` at line ${functions.badLine}` : '';
      this.syntaxFault = `it does not parse as Lua${where}`;
      return;
    }
    this.blanked = blanked;
    for (const found of functions) {
      const onLine = this.byLine.get(found.recordedLine);
      if (onLine) onLine.push(found);
      else this.byLine.set(found.recordedLine, [found]);
    }
  }

  /** Why this cannot be the text that a frame was recorded from, if it cannot. */
  faultWith(frame: Pick<Frame, 'line' | 'functionLine'>): string | undefined {
    const { line = 0, functionLine = 0 } = frame;
    if (this.syntaxFault) return this.syntaxFault;
    if (functionLine > 0 && !this.byLine.has(functionLine)) {
      return `no function starts at line ${functionLine}`;
    }
    if (line > this.hasCode.length) return `it has no line ${line}`;
    if (this.functionOf(frame) === undefined) {
      return `the function at line ${functionLine} does not reach line ${line}`;
    }
    return line > 0 && !this.hasCode[line - 1] ? `line ${line} has no code` : undefined;
  }

  /** A dump cannot tell apart the functions that start on one line, so they share their names. */
  functionOf({
    line = 0,
    functionLine: recorded,
  }: Pick<Frame, 'line' | 'functionLine'>): FunctionPlace | undefined {
    const firstLine = recorded ?? this.holderOf(line);
    if (firstLine === 0) return { name: 'main chunk', firstLine, lastLine: this.hasCode.length };
    const candidates = this.byLine.get(firstLine)?.filter(({ lastLine }) => line <= lastLine);
    if (!candidates?.length) return undefined;
    const names = [...new Set(candidates.map(({ name }) => name))];
    if (names.length > MAX_ALTERNATIVES) names.splice(MAX_ALTERNATIVES, Infinity, '…');
    const lastLine = candidates.reduce((last, found) => Math.max(last, found.lastLine), 0);
    return { name: names.join(' or '), firstLine, lastLine };
  }

  /** The first line of the innermost function that holds a line. jit.p gives a current line and no more. */
  private holderOf(line: number): number {
    if (!this.holders) {
      this.holders = new Int32Array(this.hasCode.length + 1);
      // In the order of the source, so that an inner function comes after its outer one.
      for (const { recordedLine, lastLine } of [...this.byLine.values()].flat()) {
        this.holders.fill(recordedLine, recordedLine, lastLine + 1);
      }
    }
    return this.holders[line] ?? 0;
  }
}
