import type { Probe } from '../damage/probe';
import { magicAt, STREAMS } from '../prologue';
import { END_MARK, type PartDecoder } from '../part-decoder';
import { type ByteWindow, Fault, hexByte } from '../window/byte-window';
import type { SymbolDecoder } from './symbol-decoder';

/** The leading symbol table, `ljs` 1 to 3. */
export class SymtabDecoder implements PartDecoder {
  constructor(
    private readonly window: ByteWindow,
    private readonly symbols: SymbolDecoder,
    private readonly version: number,
  ) {}

  decode(): void {
    const { window } = this;
    for (;;) {
      const next = window.bytes[window.position];
      const from = window.position;
      if (next === 0 || (next === 1 && this.version === 3)) this.symbols.readMany(next === 0);
      if (window.position > from) continue;
      window.eventStart = window.position;
      if (window.position >= window.end) return;
      const header = window.readByte();
      if (header >= END_MARK || !this.readSymbol(header)) return;
    }
  }

  isSound(probe: Probe): boolean {
    const header = probe.byte();
    if (header === 0) return probe.hasLuaSymbol();
    if (header === 1 && this.version === 2) return probe.hasTraceSymbol() && probe.hasLine();
    return (
      this.version === 3 &&
      (header === 1 ? probe.hasNativeSymbol() : header === 2 && probe.hasTraceSymbol())
    );
  }

  mayEndAt(position: number): boolean {
    return STREAMS.has(magicAt(this.window.bytes, position + 1));
  }

  private readSymbol(header: number): boolean {
    if (header === 0) return this.symbols.readLua();
    if (header === 1 && this.version === 2) return this.symbols.readTrace(true);
    if (header === 1 && this.version === 3) return this.symbols.readNative();
    if (header === 2 && this.version === 3) return this.symbols.readTrace(false);
    throw new Fault(`${hexByte(header)} is not the header of a symbol`);
  }
}
