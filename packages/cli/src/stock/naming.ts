import { printableBytes } from '@ljprof/base';
import type { Chunk, Naming, NativeSymbol } from '@ljprof/dump';
import type { Frame } from '@ljprof/profile';

const NEWLINE = 0x0a;

/** Frames as the stock parsers spell them. */
export class StockNaming implements Naming {
  /** The stand-in for each chunk name of several lines, numbered in the order of definition. */
  readonly aliases = new Map<string, string>();

  readonly numbersTraces = true;
  readonly takesNearestSymbol = true;

  readonly chunkDefined = (name: Uint8Array): void => {
    if (!name.includes(NEWLINE)) return;
    const text = printableBytes(name);
    if (!this.aliases.has(text)) this.aliases.set(text, `function_alias_${this.aliases.size + 1}`);
  };

  chunk(name: Uint8Array): Chunk {
    const text = printableBytes(name);
    return { file: this.aliases.get(text) ?? text };
  }

  lua(chunk: Chunk | undefined, line: number): Frame {
    return { kind: 'lua', name: `${chunk?.file ?? '?'}:${line}` };
  }

  trace(number: number, start: Frame | undefined): Frame {
    return { kind: 'trace', name: `TRACE [${number}]${start ? ` started at ${start.name}` : ''}` };
  }

  native(symbol: NativeSymbol | undefined, address: bigint): Frame {
    const hex = `0x${address.toString(16)}`;
    return { kind: 'native', name: symbol ? `${symbol.name}:${hex}` : `CFUNC ${hex}`, address };
  }
}
