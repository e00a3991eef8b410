import { hexAddress } from '../../symtab/address';
import { UNCHANGED } from '../../symtab/lua-functions';
import type { Symtab } from '../../symtab/symtab';
import { looksLikeName } from '../damage/probe';
import { MAX_NAME_BYTES, MAX_STRING_BYTES } from '../limits';
import type { DumpConsumer, SymbolListener } from '../sinks';
import { type ByteWindow, Fault } from '../window/byte-window';
import { Outcome } from '../window/kernel';
import { SymbolColumn } from '../window/kernel.generated';
import { SymbolRuns } from './symbol-runs';

const LONG_NAME = 256;

/**
 * Reads symbols into the symtab, for the leading table and for both streams. Each `read` method
 * starts after the header, and returns false, having changed nothing, if the symbol is not whole.
 */
export class SymbolDecoder {
  /** C symbols in the stream whose address was already defined. */
  repeatedSymbols = 0;
  private listener?: SymbolListener;
  private runs?: SymbolRuns;
  /** The slots that the stream has defined since the last gap. */
  private readonly loaded = new Set<number>();
  private nameStart = 0;
  private nameLength = 0;

  constructor(
    private readonly window: ByteWindow,
    readonly symtab: Symtab,
    private readonly observer: Pick<DumpConsumer, 'symbol' | 'chunkDefined'>,
  ) {}

  enterStream(listener: SymbolListener): void {
    this.listener = listener;
    this.repeatedSymbols = 0;
    if (!this.observer.symbol) this.runs = new SymbolRuns(this.window);
  }

  /**
   * Skipped bytes may have defined an address or a trace's number anew. What is likely to have been
   * is forgotten: code that was loaded while recording, and traces once their numbers are being reused.
   */
  doubtDefinitions(): void {
    const { natives, traces } = this.symtab;
    if (!this.listener) natives.hasLostSome = true;
    for (const slot of this.loaded) this.forgetLua(slot);
    this.loaded.clear();
    if (traces.reusesNumbers) traces.forgetAll();
    this.listener?.traceChanged?.();
  }

  forgetLua(slot: number): void {
    this.symtab.lua.forget(slot);
    this.listener?.luaChanged?.(slot);
  }

  readLua(): boolean {
    const { window } = this;
    const { lua } = this.symtab;
    const low = window.readNumber();
    const { high } = window;
    if (!this.readName(lua.chunks.byteLength)) return false;
    const line = window.readNumber();
    if (window.isPastEnd) return false;

    const slot = lua.define(low, high, window.view, this.nameStart, this.nameLength, line);
    if (slot !== UNCHANGED && this.listener) {
      this.listener.luaChanged?.(slot);
      this.loaded.add(slot);
    }
    this.observer.chunkDefined?.(this.name());
    this.observer.symbol?.({ kind: 'lua', ...this.place(low, high), name: this.name(), line });
    return true;
  }

  /**
   * Reads the leading table's Lua or C symbols in the kernel, up to one that is cut or odd. On
   * Tarantool's table that takes 40 ms less than reading them one by one.
   */
  readMany(isLua: boolean): void {
    const { window } = this;
    const { lua, natives } = this.symtab;
    const { exports, outcome } = window.kernel;
    const kept = (isLua ? lua.chunks : natives.names).byteLength;
    if (this.observer.symbol || (isLua && this.observer.chunkDefined) || kept > MAX_NAME_BYTES)
      return;
    const count = exports.readSymbols(window.position, window.end, kept);
    if (count === 0) return;
    const end = outcome[Outcome.Position];
    const view = (column: SymbolColumn): Int32Array => this.columnOf(column, count);
    const [low, high] = [view(SymbolColumn.Low), view(SymbolColumn.High)];
    const names = {
      bytes: window.bytes.subarray(window.position, end),
      starts: view(SymbolColumn.NameStart),
      lengths: view(SymbolColumn.NameLength),
    };
    if (isLua) lua.defineAll(low, high, view(SymbolColumn.Line), names);
    else natives.appendAll(low, high, names);
    window.position = end;
  }

  readNative(): boolean {
    const { window } = this;
    const { natives } = this.symtab;
    if (this.runs?.isLong && this.listener && this.defineManyNatives(this.listener)) return true;
    const low = window.readNumber();
    const { high } = window;
    const repeat =
      window.isPastEnd || this.runs?.isInRun
        ? undefined
        : this.runs?.findRepeat(natives.find(low, high));
    if (repeat) {
      window.position = window.eventStart + repeat.length;
      if (!window.isPastEnd) this.repeatedSymbols += repeat.symbols;
      return !window.isPastEnd;
    }
    if (!this.readName(natives.names.byteLength)) return false;

    if (this.listener) {
      this.runs?.extend(1);
      this.defineNative(low, high, this.listener);
    } else {
      natives.append(low, high, window.view, this.nameStart, this.nameLength);
    }
    this.observer.symbol?.({ kind: 'native', ...this.place(low, high), name: this.name() });
    return true;
  }

  /** Version 2 of the symbol table also has the address of the trace's machine code. */
  readTrace(hasMachineCode: boolean): boolean {
    const { window } = this;
    const number = window.readNumber();
    if (hasMachineCode) window.readNumber();
    const low = window.readNumber();
    const { high } = window;
    const line = window.readNumber();
    if (window.isPastEnd) return false;

    this.symtab.traces.define(number, low, high, line);
    this.listener?.traceChanged?.();
    this.observer.symbol?.({ kind: 'trace', ...this.place(low, high), number, line });
    return true;
  }

  private defineNative(low: number, high: number, listener: SymbolListener): void {
    const { natives } = this.symtab;
    const known = natives.size;
    const slot = natives.define(low, high, this.window.view, this.nameStart, this.nameLength);
    if (natives.size === known) this.repeatedSymbols++;
    if (slot !== UNCHANGED) listener.nativeChanged?.(slot);
    this.runs?.claim(slot === UNCHANGED ? natives.find(low, high) : slot);
  }

  /**
   * Goes on with a run of C symbols in the kernel, from the window's `eventStart`, and returns whether
   * it read any. That saves the benchmark's symbol flood a tenth of its time.
   */
  private defineManyNatives(listener: SymbolListener): boolean {
    const { window } = this;
    const { exports, outcome } = window.kernel;
    if (this.symtab.natives.names.byteLength > MAX_NAME_BYTES) return false;
    const count = exports.readSymbols(window.eventStart, window.end, window.eventStart);
    if (count === 0) return false;
    window.position = outcome[Outcome.Position];
    this.runs?.extend(count);
    const [low, high, starts, lengths] = [
      SymbolColumn.Low,
      SymbolColumn.High,
      SymbolColumn.NameStart,
      SymbolColumn.NameLength,
    ].map((column) => this.columnOf(column, count));
    for (let at = 0; at < count; at++) {
      this.nameStart = starts[at];
      this.nameLength = lengths[at];
      this.defineNative(low[at], high[at], listener);
    }
    return true;
  }

  private columnOf(column: SymbolColumn, count: number): Int32Array {
    const { memory, symbolColumnAt } = this.window.kernel.exports;
    return new Int32Array(memory.buffer, symbolColumnAt(column), count);
  }

  private readName(bytesInTable: number): boolean {
    const { window } = this;
    const length = window.readSize();
    if (length > MAX_STRING_BYTES) {
      throw new Fault(`a name is longer than ${MAX_STRING_BYTES >> 20} MiB`, 'over-limit');
    }
    if (bytesInTable > MAX_NAME_BYTES) {
      throw new Fault(`the symbols' names take over ${MAX_NAME_BYTES >> 20} MiB`, 'over-limit');
    }
    this.nameStart = window.position;
    this.nameLength = length | 0;
    const end = window.position + this.nameLength;
    // A length that is garbage would swallow the events after it, and zeros would pass for symbols.
    const isGarbage =
      length > LONG_NAME && !looksLikeName(window.bytes, this.nameStart, Math.min(end, window.end));
    const endsInZeros =
      end <= window.end && window.bytes[end - 1] === 0 && window.bytes[end - 2] === 0;
    if ((isGarbage || endsInZeros) && window.isInRealDump)
      throw new Fault("a symbol's name is not text");
    window.position = end;
    return !window.isPastEnd;
  }

  private name(): Uint8Array {
    return this.window.bytes.subarray(this.nameStart, this.nameStart + this.nameLength);
  }

  private place(low: number, high: number): { offset: number; address: string } {
    return { offset: this.window.origin + this.window.eventStart, address: hexAddress(low, high) };
  }
}
