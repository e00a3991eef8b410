import type { VmState } from '@ljprof/base';
import type { Frame } from '@ljprof/profile';
import { luaBuiltinName, NO_LINE } from '../../symtab/builtins';
import { type Chunk, describeChunk, UNKNOWN } from '../../symtab/chunk-name';
import type { NativeSymbol } from '../../symtab/native-symbols';

/** How frames are spelled. The drop-in commands have a naming of their own. */
export interface Naming {
  /** Told of every chunk name as it is defined, whether or not a frame will have it. */
  readonly chunkDefined?: (name: Uint8Array) => void;
  chunk(name: Uint8Array): Chunk;
  /** `chunk` is missing for a function that the dump never defined. */
  lua(chunk: Chunk | undefined, line: number, functionLine: number | undefined): Frame;
  /** Whether the name of a trace whose start is known has its number. */
  readonly numbersTraces?: boolean;
  trace(number: number, start: Frame | undefined): Frame;
  /** Whether an address belongs to the symbol below it, however far that is. */
  readonly takesNearestSymbol?: boolean;
  native(symbol: NativeSymbol | undefined, address: bigint): Frame;
}

/** The leaf of a sample whose VM state has no Lua stack. */
export const STATE_LEAVES: Readonly<Partial<Record<VmState, string>>> = {
  INTERP: '[interp]',
  GC: '[gc]',
  EXIT: '[jit exit]',
  RECORD: '[jit record]',
  OPT: '[jit opt]',
  ASM: '[jit asm]',
};

export { INTERNAL_FRAME, UNKNOWN_FRAME } from '@ljprof/profile';

/** Names that are the same in every run. */
export const STANDARD_NAMING: Naming = {
  chunk: describeChunk,

  lua(chunk, line, functionLine) {
    if (!chunk) return { kind: 'lua', name: `${UNKNOWN}:${line}`, line };
    const builtin = functionLine === NO_LINE && luaBuiltinName(chunk.source ?? chunk.file);
    if (builtin) return { kind: 'builtin', name: builtin };
    const { file, source } = chunk;
    const name = [file, line].join(':');
    // There may be a million frames. A literal takes less memory than a spread, and a slice shares its text.
    return source === undefined
      ? { kind: 'lua', name, file, line, functionLine }
      : { kind: 'lua', name, file: name.slice(0, file.length), source, line, functionLine };
  },

  trace(number, start) {
    return { ...start, kind: 'trace', name: `[trace] ${start?.name ?? `#${number}`}` };
  },

  native(symbol) {
    if (!symbol?.name) return { kind: 'native', name: UNKNOWN };
    return { kind: 'native', name: symbol.name, symbol: symbol.name, address: symbol.address };
  },
};
