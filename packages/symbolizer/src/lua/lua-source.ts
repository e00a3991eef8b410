import type { Frame } from '@ljprof/profile';
import { findLuaFunctions, type LuaFunction } from './lua-functions';

export interface FunctionPlace {
  readonly name: string;
  readonly lastLine: number;
}

const MAX_ALTERNATIVES = 3;
const NO_CODE = /^\s*(?:--[^\]]*)?$/;

/** The text of a chunk, and where its functions are. */
export class LuaSource {
  /** With `\n` for each of the line ends that Lua counts. */
  readonly text: string;
  private readonly lines: readonly string[];
  private readonly byLine = new Map<number, LuaFunction[]>();
  private readonly syntaxFault?: string;

  constructor(text: string) {
    this.text = text.replace(/^\ufeff/, '').replace(/\r\n?|\n\r/g, '\n');
    this.lines = this.text.replace(/\n$/, '').split('\n');
    const functions = findLuaFunctions(this.text);
    if ('badLine' in functions) {
      const where = functions.badLine > 0 ? ` at line ${functions.badLine}` : '';
      this.syntaxFault = `it does not parse as Lua${where}`;
      return;
    }
    for (const found of functions) {
      const onLine = this.byLine.get(found.recordedLine);
      if (onLine) onLine.push(found);
      else this.byLine.set(found.recordedLine, [found]);
    }
  }

  /** Why this cannot be the text that a frame was recorded from, if it cannot. */
  faultWith(frame: Frame): string | undefined {
    const { line = 0, functionLine = 0 } = frame;
    if (this.syntaxFault) return this.syntaxFault;
    if (functionLine > 0 && !this.byLine.has(functionLine)) {
      return `no function starts at line ${functionLine}`;
    }
    if (line > this.lines.length) return `it has no line ${line}`;
    if (this.functionOf(frame) === undefined) {
      return `the function at line ${functionLine} does not reach line ${line}`;
    }
    return line > 0 && NO_CODE.test(this.lines[line - 1]) ? `line ${line} has no code` : undefined;
  }

  /** A dump cannot tell apart the functions that start on one line, so they share their names. */
  functionOf({ line = 0, functionLine = 0 }: Frame): FunctionPlace | undefined {
    if (functionLine === 0) return { name: 'main chunk', lastLine: this.lines.length };
    const candidates = this.byLine.get(functionLine)?.filter(({ lastLine }) => line <= lastLine);
    if (!candidates?.length) return undefined;
    const names = [...new Set(candidates.map(({ name }) => name))];
    if (names.length > MAX_ALTERNATIVES) names.splice(MAX_ALTERNATIVES, Infinity, '…');
    const lastLine = candidates.reduce((last, found) => Math.max(last, found.lastLine), 0);
    return { name: names.join(' or '), lastLine };
  }
}
